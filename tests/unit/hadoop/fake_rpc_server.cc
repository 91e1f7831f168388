#include "unit/hadoop/fake_rpc_server.h"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <map>
#include <stdexcept>

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 128; value /= 128) bytes += static_cast<char>(128 + (value % 128));
  return bytes + static_cast<char>(value);
}

std::uint64_t take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(bytes.at(0));
    bytes.remove_prefix(1);
    value |= (byte % 128) << shift;
    if (byte < 128) return value;
  }
}

std::string_view take_bytes(std::string_view& bytes) {
  const std::size_t length = take_varint(bytes);
  const std::string_view value = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return value;
}

struct Fields {
  std::map<std::uint64_t, std::uint64_t> numbers;
  std::map<std::uint64_t, std::string> texts;
};

Fields take_message(std::string_view& bytes) {
  Fields fields;
  for (std::string_view rest = take_bytes(bytes); !rest.empty();) {
    const std::uint64_t tag = take_varint(rest);
    if (tag % 8 == 0) {
      fields.numbers[tag / 8] = take_varint(rest);
    } else {
      fields.texts[tag / 8] = take_bytes(rest);
    }
  }
  return fields;
}

std::string delimited(std::string_view message) { return varint(message.size()).append(message); }

void await(const Descriptor& socket) {
  if (wait_ready(socket.get(), POLLIN, Clock::now() + 20s) == 0) {
    throw std::runtime_error("the client sent nothing");
  }
}

}  // namespace

std::string number_field(int number, std::uint64_t value) {
  return varint(static_cast<std::uint64_t>(number) * 8) + varint(value);
}

std::string bytes_field(int number, std::string_view value) {
  return varint((static_cast<std::uint64_t>(number) * 8) + 2) + delimited(value);
}

FakeRpcServer::FakeRpcServer() : listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  if (::bind(listener_.get(), generic, length) != 0 || ::listen(listener_.get(), 8) != 0 ||
      ::getsockname(listener_.get(), generic, &length) != 0) {
    throw std::runtime_error("cannot listen");
  }
  port_ = ntohs(address.sin_port);
}

SeenCall FakeRpcServer::next_call() {
  if (!connection_.is_open()) {
    await(listener_);
    connection_ = Descriptor(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!receive(7).starts_with("hrpc\x09")) throw std::runtime_error("no preamble");
    receive_frame();  // The greeting.
  }
  const std::string frame = receive_frame();
  std::string_view rest = frame;
  Fields header = take_message(rest);
  Fields method = take_message(rest);
  return {.id = static_cast<std::int32_t>(header.numbers[3] / 2),
          .client_id = header.texts[4],
          .retries = static_cast<int>(header.numbers[5] / 2),
          .method = method.texts[1],
          .request = std::string(take_bytes(rest)),
          .transaction = header.numbers[8],
          .federated = header.texts[9]};
}

bool FakeRpcServer::hears_more() const {
  const Descriptor& socket = connection_.is_open() ? connection_ : listener_;
  return wait_ready(socket.get(), POLLIN, Clock::now() + 100ms) != 0;
}

void FakeRpcServer::reply(const SeenCall& call, std::string_view body, const std::string& header) {
  send_frame(delimited(number_field(1, call.id) + number_field(2, 0) + header) + delimited(body));
}

void FakeRpcServer::refuse(std::int32_t call_id, std::string_view exception, std::string_view text,
                           int status) {
  send_frame(delimited(
      number_field(1, static_cast<std::uint32_t>(call_id)) + number_field(2, status) +
      bytes_field(4, std::string("org.apache.hadoop.").append(exception)) + bytes_field(5, text)));
}

void FakeRpcServer::send_raw(std::string_view bytes) {
  ::send(connection_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void FakeRpcServer::shut_down() {
  listener_ = {};
  hang_up();
}

std::string FakeRpcServer::receive(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    await(connection_);
    const ssize_t got = ::read(connection_.get(), &bytes[done], count - done);
    if (got <= 0) throw std::runtime_error("the client hung up");
    done += got;
  }
  return bytes;
}

std::string FakeRpcServer::receive_frame() {
  std::size_t length = 0;
  for (const char byte : receive(4)) length = (length * 256) + static_cast<unsigned char>(byte);
  return receive(length);
}

void FakeRpcServer::send_frame(std::string_view content) {
  const std::uint32_t length = htonl(content.size());
  send_raw(std::string(reinterpret_cast<const char*>(&length), sizeof length).append(content));
}

}  // namespace howdah::hadoop

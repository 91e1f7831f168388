// The least that a client can do for a walk and for small files: one thread, requests built by
// hand, replies only skimmed, and no thought for failures. Files must fit one packet, and
// directories one page.

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "base/environment.h"
#include "base/random.h"
#include "drivers/serving.h"
#include "hadoop/datanode/packet.h"
#include "hadoop/rpc/frames.h"
#include "hadoop/wire/fields.h"
#include "hadoop/wire/framing.h"

namespace {

using namespace howdah;
using namespace howdah::hadoop;

constexpr std::string_view client_name = "DFSClient_probe";
constexpr std::string_view protocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol";
constexpr std::uint64_t block_size = 128 << 20;
constexpr Checksum checksum{.type = ChecksumType::crc32c, .chunk_size = 512};

void check(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

std::string varint(std::uint64_t value) {
  std::string out;
  for (; value >= 0x80; value >>= 7U) out += static_cast<char>(value | 0x80U);
  return out += static_cast<char>(value);
}

std::string field(std::uint64_t number, std::uint64_t value) {
  return varint(number_field(number)) + varint(value);
}

std::string field(std::uint64_t number, std::string_view bytes) {
  return (varint(bytes_field(number)) + varint(bytes.size())).append(bytes);
}

Fields find(std::string_view message, std::uint64_t tag) {
  Fields fields(message);
  while (fields.tag() != tag) check(fields.next(), "a reply lacks a field");
  return fields;
}

std::string_view bytes(std::string_view message, std::uint64_t number) {
  return find(message, bytes_field(number)).bytes();
}

std::uint64_t number(std::string_view message, std::uint64_t number) {
  return find(message, number_field(number)).number();
}

void for_each(std::string_view message, const auto& take) {
  for (Fields fields(message); fields.next();) {
    if (fields.tag() == bytes_field(1)) take(fields.bytes());
  }
}

/// A blocking connection to a port of this machine.
class Socket {
 public:
  explicit Socket(std::uint64_t port) : fd_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    check(::connect(fd(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
          "cannot connect");
  }

  [[nodiscard]] int fd() const { return fd_.get(); }
  void set(int level, int option, int value) const {
    ::setsockopt(fd(), level, option, &value, sizeof value);
  }
  void send(std::string_view bytes) const {
    check(::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes), "send");
  }
  std::size_t receive(std::span<char> buffer, int flags = 0) const {
    const ssize_t count = ::recv(fd(), buffer.data(), buffer.size(), flags);
    check(count > 0, "a server hung up");
    return count;
  }

 private:
  Descriptor fd_;
};

class NameNode {
 public:
  using Take = std::move_only_function<void(std::string_view)>;

  explicit NameNode(std::uint64_t port) : socket_(port), output_("hrpc\x09\x00\x00", 7) {
    const std::string user = environment_variable("HADOOP_USER_NAME").value_or("");
    append_frame(output_, {.client_id = id_, .call_id = -3},
                 {field(2, field(1, user)) + field(3, protocol)});
  }

  [[nodiscard]] int fd() const { return socket_.fd(); }
  [[nodiscard]] std::size_t in_flight() const { return calls_.size(); }

  void call(std::string_view method, const std::string& request, Take take) {
    append_frame(output_, {.client_id = id_, .call_id = next_},
                 {field(1, method) + field(2, protocol) + field(3, 1), request});
    calls_[next_++] = std::move(take);
  }

  void flush() {
    if (!output_.empty()) socket_.send(std::exchange(output_, {}));
  }

  /// Sends the calls, waits for input, and takes the replies that are whole.
  void exchange() {
    flush();
    filled_ += socket_.receive(std::span(input_).subspan(filled_));
    std::string_view rest(input_.data(), filled_);
    while (rest.size() >= 4 && rest.size() - 4 >= load_big_endian<std::uint32_t>(&rest.front())) {
      std::string_view frame = rest.substr(4, load_big_endian<std::uint32_t>(&rest.front()));
      rest.remove_prefix(4 + frame.size());
      const std::string_view header = take_delimited(frame, frame.size()).value_or("");
      if (number(header, 2) != 0) throw std::runtime_error(std::string(bytes(header, 5)));
      calls_.extract(static_cast<std::int32_t>(number(header, 1)))
          .mapped()(take_delimited(frame, frame.size()).value_or(""));
    }
    filled_ = rest.size();
    std::memmove(input_.data(), rest.data(), rest.size());
  }

  void finish() {
    while (in_flight() > 0) exchange();
  }

 private:
  Socket socket_;
  std::string id_ = random_bytes(16);
  std::string output_;
  std::vector<char> input_ = std::vector<char>(1 << 20);
  std::size_t filled_ = 0;
  std::int32_t next_ = 0;
  std::map<std::int32_t, Take> calls_;
};

/// Lists as many directories in a call as fill a reply, by the sizes that their parents told.
std::uint64_t walk(NameNode& namenode, const std::string& root) {
  constexpr std::size_t window = 32;
  constexpr std::uint64_t page = 1000;
  std::deque<std::pair<std::string, std::uint64_t>> directories{{root, 0}};
  std::uint64_t files = 0;
  const auto take_listing = [&](const std::string& path, std::string_view listing) {
    for_each(listing, [&](std::string_view status) {
      if (status[1] == 2) return void(++files);
      directories.emplace_back((path + '/').append(bytes(status, 2)), number(status, 14));
    });
  };
  while (!directories.empty() || namenode.in_flight() > 0) {
    while (!directories.empty() && namenode.in_flight() < window) {
      std::vector<std::string> paths;
      std::string request = field(2, "") + field(3, 0);
      for (std::uint64_t entries = 0; !directories.empty() && entries < page && paths.size() < 100;
           directories.pop_front()) {
        entries += directories.front().second;
        request += field(1, paths.emplace_back(std::move(directories.front().first)));
      }
      namenode.call("getBatchedListing", request, [&, paths = std::move(paths)](auto reply) {
        auto path = paths.begin();
        for_each(reply, [&](std::string_view listing) { take_listing(*path++, listing); });
      });
    }
    namenode.exchange();
  }
  return files;
}

std::uint64_t port_of(std::string_view located) { return number(bytes(bytes(located, 3), 1), 4); }

/// How a request to a DataNode starts, and its first field.
std::string operation(char code, std::string_view located, const std::string& rest) {
  const std::string subject = field(1, bytes(located, 1)) + field(2, bytes(located, 5));
  std::string out{'\0', '\x1c', code};
  append_delimited(out, field(1, field(1, subject) + field(2, client_name)) + rest);
  return out;
}

/// Gives the block's length.
std::uint64_t ask_for(const Socket& datanode, std::string_view located) {
  const std::uint64_t length = number(bytes(located, 1), 4);
  datanode.send(operation(81, located, field(2, 0) + field(3, length)) + '\x02' + field(1, 0));
  return length;
}

/// Verified, and valid until the next call.
std::string_view receive_block(const Socket& datanode, std::uint64_t length) {
  constexpr std::size_t prefix = 31;  // Of a packet, before its checksums.
  const std::size_t packets = prefix + checksum.size_for(length) + length + prefix;
  static std::array<char, 1 << 17> input;
  datanode.receive(std::span(input).first(packets), MSG_WAITALL);
  const std::size_t start = 1 + input[0];
  datanode.receive(std::span(input).subspan(packets, start), MSG_WAITALL);
  const std::string_view sums(&input.at(start + prefix), checksum.size_for(length));
  const std::string_view data(sums.end(), length);
  check(!checksum.first_mismatch(data, sums), "a checksum is wrong");
  return data;
}

std::vector<std::string> names_in(NameNode& namenode, const std::string& directory) {
  std::vector<std::string> names;
  namenode.call("getListing", field(1, directory) + field(2, "") + field(3, 0), [&](auto reply) {
    for_each(bytes(reply, 1), [&](auto status) { names.emplace_back(bytes(status, 2)); });
  });
  namenode.finish();
  return names;
}

void locate(NameNode& namenode, const std::filesystem::path& path, NameNode::Take take) {
  namenode.call("getBlockLocations", field(1, path.native()) + field(2, 0) + field(3, block_size),
                [take = std::move(take)](auto reply) mutable { take(bytes(bytes(reply, 1), 2)); });
}

/// Gives the sum of each file's length and first byte.
std::uint64_t read_each(NameNode& namenode, const std::filesystem::path& directory) {
  std::optional<Socket> datanode;
  std::uint64_t sum = 0;
  for (const std::string& name : names_in(namenode, directory)) {
    locate(namenode, directory / name, [&](std::string_view located) {
      if (!datanode) datanode.emplace(port_of(located));
      const std::string_view data = receive_block(*datanode, ask_for(*datanode, located));
      sum += data.size() + static_cast<unsigned char>(data.front());
    });
    namenode.finish();
  }
  return sum;
}

/// All files are asked for at once and written under hidden names; they share two syncs.
void download(NameNode& namenode, const std::filesystem::path& source, const std::string& target) {
  const std::vector<std::string> names = names_in(namenode, source);
  std::optional<Socket> datanode;
  std::vector<std::pair<std::string, std::uint64_t>> asked;
  for (const std::string& name : names) {
    locate(namenode, source / name, [&](std::string_view located) {
      if (!datanode) datanode.emplace(port_of(located));
      asked.emplace_back('.' + name, ask_for(*datanode, located));
    });
  }
  namenode.finish();
  if (!datanode) return;
  std::filesystem::create_directory(target);
  const Descriptor directory(::open(target.c_str(), O_RDONLY));
  const int at = directory.get();
  for (const auto& [hidden, length] : asked) {
    const Descriptor file(::openat(at, hidden.c_str(), O_WRONLY | O_CREAT, 0644));
    check(::write(file.get(), receive_block(*datanode, length).begin(), length) > 0, "write");
  }
  check(::syncfs(at) == 0 && ::fsync(at) == 0, "sync");
  for (const auto& [hidden, length] : asked)
    check(::renameat(at, hidden.c_str(), at, &hidden[1]) == 0, "rename");
  check(::fsync(at) == 0, "sync");
}

/// Each file is written under a hidden name, synced by its DataNode, closed and renamed.
class Upload {
 public:
  Upload(NameNode& namenode, std::string target)
      : namenode_(namenode), target_(std::move(target)) {}

  void run(const std::string& source) {
    constexpr std::size_t window = 16;  // More is no quicker.
    std::filesystem::directory_iterator next(source);
    while (true) {
      for (; next != end(next) && namenode_.in_flight() + writing_.size() < window; ++next)
        create(next->path());
      if (namenode_.in_flight() + writing_.size() == 0) return;
      namenode_.flush();
      std::vector<pollfd> watched{{namenode_.fd(), POLLIN, 0}};
      for (const auto& [fd, write] : writing_) watched.push_back({fd, POLLIN, 0});
      ::poll(watched.data(), watched.size(), -1);
      for (const pollfd& each : watched) {
        if (each.revents == 0) continue;
        each.fd == namenode_.fd() ? namenode_.exchange()
                                  : complete(writing_.extract(each.fd).mapped().second);
      }
    }
  }

 private:
  struct File {
    std::string path;
    std::string hidden;
    std::string data;
    std::uint64_t id = 0;
    std::string block;
  };
  using FilePtr = std::shared_ptr<File>;

  static std::string named(const File& file) {
    return field(1, file.hidden) + field(2, client_name);
  }

  void create(const std::filesystem::path& source) {
    const std::string name = source.filename();
    auto file = std::make_shared<File>(target_ + '/' + name, target_ + "/." + name);
    const Descriptor local(::open(source.c_str(), O_RDONLY));
    std::array<char, 1 << 16> data;
    file->data.assign(data.data(), ::read(local.get(), data.data(), data.size()));
    namenode_.call("create",
                   field(1, file->hidden) + field(2, field(1, 0644)) + field(3, client_name) +
                       field(4, 1) + field(5, 1) + field(6, 1) + field(7, block_size),
                   [this, file](std::string_view reply) {
                     file->id = number(bytes(reply, 1), 13);
                     namenode_.call("addBlock", named(*file) + field(5, file->id),
                                    [this, file](auto added) { write(file, bytes(added, 1)); });
                   });
  }

  /// The request and both packets go out at once, and the DataNode hangs up when it is done.
  void write(const FilePtr& file, std::string_view located) {
    file->block = std::string(bytes(located, 1)) + field(4, file->data.size());
    const PacketHeader last{.offset = file->data.size(), .sequence = 1, .last = true, .sync = true};
    Socket datanode(port_of(located));
    datanode.set(SOL_SOCKET, SO_RCVLOWAT, 1000);
    datanode.send(operation(80, located,
                            field(4, 6) + field(5, 1) + field(6, 0) + field(7, 0) + field(8, 0) +
                                field(9, field(1, 2) + field(2, checksum.chunk_size))) +
                  packet_prefix({}, file->data, checksum) + file->data +
                  packet_prefix(last, {}, checksum));
    const int fd = datanode.fd();
    writing_.emplace(fd, std::pair(std::move(datanode), file));
  }

  void complete(const FilePtr& file) {
    namenode_.call("complete", named(*file) + field(3, file->block) + field(4, file->id),
                   [this, file](std::string_view reply) {
                     if (number(reply, 1) == 0) return complete(file);
                     namenode_.call("rename2",
                                    field(1, file->hidden) + field(2, file->path) + field(3, 0),
                                    [](std::string_view) {});
                   });
  }

  NameNode& namenode_;
  std::string target_;
  std::map<int, std::pair<Socket, FilePtr>> writing_;
};

}  // namespace

int main() {
  std::optional<NameNode> namenode;
  std::string url;
  return bench::serve([&](const bench::Job& job) -> std::uint64_t {
    // A NameNode hangs up on a client that has been idle.
    pollfd old{namenode ? namenode->fd() : -1, POLLIN, 0};
    if (std::exchange(url, job.url) != job.url || ::poll(&old, 1, 0) != 0)
      namenode.emplace(std::stoul(url.substr(url.rfind(':') + 1)));
    if (job.kind == "walk") return walk(*namenode, job.source);
    if (job.kind == "read_each") return read_each(*namenode, job.source);
    job.kind == "get_files" ? download(*namenode, job.source, job.target)
                            : Upload(*namenode, job.target).run(job.source);
    return 0;
  });
}

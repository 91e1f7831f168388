// A TCP proxy on loopback that delays, holds and cuts traffic. tests/harness/proxy.py drives it.
//
//   fault_proxy rpc|http|data LISTEN_HOST LISTEN_PORT SERVER_PORT [OLD_HOST NEW_HOST]
//
// It prints its port, answers each command on standard input with a line, and ends with that.

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <thread>
#include <vector>

#include "gate.h"
#include "link.h"

namespace fault_proxy {
namespace {

constexpr int enabled = 1;

[[noreturn]] void die(const std::string& why) {
  std::cerr << "fault_proxy: " << why << '\n';
  std::_Exit(1);
}

sockaddr_in loopback_address(const std::string& host, const std::string& port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(std::stoi(port))};
  if (!host.starts_with("127.") || ::inet_pton(AF_INET, host.c_str(), &address.sin_addr) != 1) {
    die(host + " is not a loopback address");
  }
  return address;
}

sockaddr* generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

/// Puts the port that it was given into `address`.
int listen_at(sockaddr_in& address) {
  const int listener = ::socket(AF_INET, SOCK_STREAM, 0);
  ::setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
  socklen_t size = sizeof address;
  if (::bind(listener, generic(address), size) != 0 || ::listen(listener, SOMAXCONN) != 0 ||
      ::getsockname(listener, generic(address), &size) != 0) {
    die("cannot listen: " + std::generic_category().message(errno));
  }
  return listener;
}

class Proxy {
 public:
  Proxy(sockaddr_in server, Dialect dialect) : server_(server), dialect_(std::move(dialect)) {}

  [[noreturn]] void accept_from(int listener) {
    for (;;) {
      const int client = ::accept(listener, nullptr, nullptr);
      if (client < 0) die("cannot accept: " + std::generic_category().message(errno));
      link(client);
    }
  }

  /// Reads the command's arguments from `input`.
  std::string obey(const std::string& command, std::istream& input) {
    std::string method;
    std::uint64_t number = 0;
    if (command == "is-held") return gate_.is_closed() ? "1" : "0";
    if (command == "traffic") return gate_.traffic();
    if (command == "replies" && input >> method) return std::to_string(gate_.replies(method));
    if (command == "delay" && input >> number) {
      gate_.delay = std::chrono::microseconds(number);
    } else if (command == "hold-after-bytes" && input >> number) {
      gate_.close_after_bytes(number);
    } else if (command == "hold-at-reply" && input >> method >> number) {
      gate_.close_at_reply(method, number);
    } else if (command == "release") {
      gate_.open();
    } else if (command == "cut") {
      cut();
    } else {
      die("cannot understand " + command);
    }
    return "0";
  }

 private:
  void link(int client) {
    const int server = ::socket(AF_INET, SOCK_STREAM, 0);
    const auto link = std::make_shared<Link>(gate_, client, server, dialect_);
    if (::connect(server, generic(server_), sizeof server_) != 0) return;
    for (const int fd : {client, server}) {
      ::setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
    }
    const std::scoped_lock lock(mutex_);
    std::erase_if(links_, [](const auto& each) { return each.expired(); });
    links_.push_back(link);
    std::thread(&Link::carry_requests, link).detach();
    std::thread(&Link::carry_replies, link).detach();
  }

  void cut() {
    const std::scoped_lock lock(mutex_);
    for (const auto& each : links_) {
      if (const auto link = each.lock()) link->cut();
    }
    gate_.open();
  }

  sockaddr_in server_;
  const Dialect dialect_;
  Gate gate_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<Link>> links_;
};

Dialect dialect_of(const std::vector<std::string>& arguments) {
  Dialect dialect;
  if (arguments[0] == "rpc") dialect.protocol = Protocol::rpc;
  if (arguments[0] == "http") dialect.protocol = Protocol::http;
  if (arguments.size() == 6) {
    dialect.old_host = arguments[4];
    dialect.new_host = arguments[5];
  }
  if (dialect.old_host.size() != dialect.new_host.size()) die("the two hosts differ in length");
  return dialect;
}

[[noreturn]] void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4 && arguments.size() != 6) {
    die("usage: rpc|http|data LISTEN_HOST LISTEN_PORT SERVER_PORT [OLD_HOST NEW_HOST]");
  }
  ::prctl(PR_SET_TIMERSLACK, 1);  // Or every delay would be up to 50 microseconds longer.
  sockaddr_in address = loopback_address(arguments[1], arguments[2]);
  Proxy proxy(loopback_address("127.0.0.1", arguments[3]), dialect_of(arguments));
  std::thread(&Proxy::accept_from, &proxy, listen_at(address)).detach();

  // Reading from std::cin flushes std::cout.
  std::cout << ntohs(address.sin_port) << '\n';
  for (std::string command; std::cin >> command;) {
    std::cout << proxy.obey(command, std::cin) << '\n';
  }
  std::_Exit(0);
}

}  // namespace
}  // namespace fault_proxy

int main(int argc, char** argv) { fault_proxy::run({argv + 1, argv + argc}); }

#pragma once

// What the probes of web stores share: HTTP/1.1 on a bare socket, and local files.

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <functional>
#include <iostream>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/error.h"
#include "drivers/serving.h"
#include "probes/spread.h"

namespace bench {

using howdah::Descriptor;
using Sink = std::function<void(std::string_view)>;

inline void require(bool holds, std::string_view what) {
  if (!holds) howdah::fail(howdah::ErrorCode::io, "failed: {}", what);
}

/// Each stretch of `text` between `before` and `after`.
inline std::vector<std::string> all_between(std::string_view text, std::string_view before,
                                            std::string_view after) {
  std::vector<std::string> found;
  for (std::size_t at = 0; (at = text.find(before, at)) != std::string_view::npos;) {
    at += before.size();
    found.emplace_back(text.substr(at, text.find(after, at) - at));
  }
  return found;
}

inline std::string between(std::string_view text, std::string_view before, std::string_view after) {
  const std::vector<std::string> found = all_between(text, before, after);
  return found.empty() ? "" : found.front();
}

/// To a port of this machine.
class Connection {
 public:
  explicit Connection(const std::string& authority) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const auto port =
        static_cast<std::uint16_t>(std::stoi(authority.substr(authority.find(':') + 1)));
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    require(
        ::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
        "connect");
  }

  void set(int level, int option, int value) {
    ::setsockopt(socket_.get(), level, option, &value, sizeof value);
  }

  void send(std::string_view bytes) {
    require(std::cmp_equal(::write(socket_.get(), bytes.data(), bytes.size()), bytes.size()),
            "send");
  }

  void send_file(const Descriptor& file, off_t offset, off_t end) {
    while (offset < end) {
      require(::sendfile(socket_.get(), file.get(), &offset, end - offset) > 0, "sendfile");
    }
  }

  /// Gives the head of a reply that is no error.
  std::string receive(const Sink& sink) {
    std::string head;
    while (head.empty() || head.starts_with("HTTP/1.1 100")) head = take_through("\r\n\r\n");
    require(head[9] < '4', head);
    if (head.contains("chunked\r\n")) {
      for (std::size_t size = 1; size > 0; take_through("\r\n")) {
        size = std::stoul(take_through("\r\n"), nullptr, 16);
        take(size, sink);
      }
    } else {
      take(std::stoul("0" + between(head, "ength: ", "\r")), sink);
    }
    return head;
  }

  /// Gives the reply's body.
  std::string ask(std::string_view request) {
    send(request);
    std::string body;
    receive([&](std::string_view bytes) { body += bytes; });
    return body;
  }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 20U;

  std::string_view unread() {
    if (unread_.empty()) {
      const ssize_t count = ::read(socket_.get(), buffer_.get(), capacity);
      require(count > 0, "receive");
      unread_ = {buffer_.get(), static_cast<std::size_t>(count)};
    }
    return unread_;
  }

  std::string take_through(std::string_view end) {
    std::string text;
    for (; !text.ends_with(end); unread_.remove_prefix(1)) text += unread().front();
    return text;
  }

  void take(std::size_t size, const Sink& sink) {
    while (size > 0) {
      const std::string_view bytes = unread().substr(0, size);
      sink(bytes);
      size -= bytes.size();
      unread_.remove_prefix(bytes.size());
    }
  }

  Descriptor socket_;
  // NOLINTNEXTLINE(*-avoid-c-arrays): its pages are touched only as they are needed.
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(capacity);
  std::string_view unread_;
};

inline std::vector<std::string> names_in(const std::string& directory) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    names.push_back(entry.path().filename());
  }
  return names;
}

inline Descriptor create_file(const std::string& path) {
  return Descriptor(::creat(path.c_str(), 0644));
}

/// Makes a directory of the files that `fetch` gives, and syncs them all with one call.
inline void download(const std::string& directory, const std::vector<std::string>& names,
                     std::size_t threads,
                     const std::function<std::string(const std::string&)>& fetch) {
  std::filesystem::create_directory(directory);
  spread(names.size(), threads, [&](std::size_t index) {
    const std::string bytes = fetch(names[index]);
    const Descriptor file = create_file(directory + "/" + names[index]);
    require(std::cmp_equal(::write(file.get(), bytes.data(), bytes.size()), bytes.size()), "write");
  });
  require(::syncfs(Descriptor(::open(directory.c_str(), O_RDONLY)).get()) == 0, "sync");
}

/// Does the job that the command line gives, and gives the exit status.
inline int run(std::span<char*> arguments, const std::function<void(const Job&)>& perform) {
  const auto done = howdah::attempt([&] {
    require(arguments.size() == 5, "the arguments are KIND URL SOURCE TARGET");
    perform({arguments[1], arguments[2], arguments[3], arguments[4]});
  });
  if (!done) std::cerr << done.error().message() << '\n';
  return done ? 0 : 1;
}

}  // namespace bench

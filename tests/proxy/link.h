#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "gate.h"

namespace fault_proxy {

enum class Protocol : std::uint8_t { data, rpc, http };

/// What a link knows of its traffic.
struct Dialect {
  Protocol protocol = Protocol::data;
  /// In RPC replies `old_host` becomes `new_host`, which has its length. So each proxy in front of
  /// a NameNode can lead its client to other proxies in front of the DataNodes.
  std::string old_host;
  std::string new_host;
};

/// One client's connection and its twin to the server. Each direction runs on its own thread.
class Link {
 public:
  /// Takes over both sockets.
  Link(Gate& gate, int client, int server, Dialect dialect)
      : gate_(gate), client_(client), server_(server), dialect_(std::move(dialect)) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// Each of these returns when its direction has ended.
  void carry_requests();
  void carry_replies();

  /// Ends both directions, and drops whatever has not been passed on.
  void cut() const;

 private:
  void forward(int to, std::string_view bytes);
  void forward_replies(std::string& bytes);
  void note_calls(std::string& bytes);
  void note_reply(std::string_view frame);
  void note_http_request(std::string_view bytes);
  void note_http_reply(std::string_view bytes);
  void rename_host(std::string& frames) const;
  void pass_on_end(int to);

  Gate& gate_;
  const int client_;
  const int server_;
  const Dialect dialect_;
  std::mutex mutex_;
  /// The method of each call that awaits its reply, by call id.
  std::unordered_map<std::uint64_t, std::string> methods_;
  /// The method of the HTTP request that awaits its reply.
  std::string http_method_;
};

}  // namespace fault_proxy

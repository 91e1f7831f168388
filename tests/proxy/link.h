#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "gate.h"

namespace fault_proxy {

/// One client's connection and its twin to the server. Each direction runs on its own thread.
class Link {
 public:
  /// Takes over both sockets.
  Link(Gate& gate, int client, int server, bool is_rpc)
      : gate_(gate), client_(client), server_(server), is_rpc_(is_rpc) {}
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
  void pass_on_end(int to);

  Gate& gate_;
  const int client_;
  const int server_;
  const bool is_rpc_;
  std::mutex mutex_;
  /// The method of each call that awaits its reply, by call id.
  std::unordered_map<std::uint64_t, std::string> methods_;
};

}  // namespace fault_proxy

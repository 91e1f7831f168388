// A server that speaks just enough Hadoop RPC to do what a real one cannot be made to do. It
// encodes and decodes by hand, so it shares no mistake with the client.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "net/endpoint.h"

namespace howdah::hadoop {

std::string number_field(int number, std::uint64_t value);
std::string bytes_field(int number, std::string_view value);

struct SeenCall {
  std::int32_t id = 0;
  std::string client_id;
  int retries = 0;
  std::string method;
  std::string request;
  /// The state that it carried: 0 and empty if none.
  std::uint64_t transaction = 0;
  std::string federated;
};

/// Driven by the test's own thread. Every wait fails after a few seconds.
class FakeRpcServer {
 public:
  FakeRpcServer();

  [[nodiscard]] net::Endpoint endpoint() const { return {.host = "127.0.0.1", .port = port_}; }

  /// Accepts a connection first, if none is open.
  SeenCall next_call();
  /// Whether a call or a connection arrives within a moment.
  [[nodiscard]] bool hears_more() const;

  /// `header` is further fields of the reply's header.
  void reply(const SeenCall& call, std::string_view body, const std::string& header = {});
  void refuse(std::int32_t call_id, std::string_view exception, std::string_view text = "refused",
              int status = 1);
  void send_raw(std::string_view bytes);
  void hang_up() { connection_ = {}; }
  void shut_down();

 private:
  std::string receive(std::size_t count);
  std::string receive_frame();
  void send_frame(std::string_view content);

  Descriptor listener_;
  Descriptor connection_;
  std::uint16_t port_ = 0;
};

}  // namespace howdah::hadoop

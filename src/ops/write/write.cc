#include "howdah/write.h"

#include <utility>

#include "ops/write/session.h"
#include "ops/write/single.h"

namespace howdah {

WriteResult write(const Client& client, const WriteOptions& options, std::string_view body) {
  return writing::write_body(writing::resolver_of(client), options, body);
}

WriteResult write_stream(const Client& client, const WriteOptions& options, int fd) {
  return writing::write_input(writing::resolver_of(client), options, fd);
}

class MessageWriter::State {
 public:
  State(const Client& client, WriteOptions given, OnResult on_result)
      : options(std::move(given)),
        session(writing::resolver_of(client), options, {},
                [on_result = std::move(on_result)](const writing::Outcome& outcome) {
                  on_result(outcome.result());
                }) {}

  WriteOptions options;
  writing::Session session;
  std::string json;
  Message message;
};

MessageWriter::MessageWriter(const Client& client, WriteOptions options, OnResult on_result)
    : state_(std::make_unique<State>(client, std::move(options), std::move(on_result))) {}

MessageWriter::~MessageWriter() = default;

void MessageWriter::add(const Headers& headers, std::string_view body) {
  state_->session.wait_for_room();
  state_->json.clear();
  JsonWriter json(state_->json);
  json.begin_object();
  for (const auto& [key, value] : headers) json.field(key, value);
  json.end_object();
  state_->message.parse(state_->json, {});
  state_->session.add(state_->message, body, state_->options, {});
}

void MessageWriter::flush() { state_->session.flush(); }

void MessageWriter::close() { state_->session.close(); }

}  // namespace howdah

#include "store/object/object_reader.h"

#include <exception>
#include <functional>
#include <utility>

#include "store/side_by_side.h"

namespace howdah::object {
namespace {

constexpr Pieces pieces{.size = std::uint64_t{8} << 20U, .at_once = 4};

class ObjectReader final : public Reader {
 public:
  ObjectReader(std::shared_ptr<Session> session, Object object)
      : session_(std::move(session)), object_(std::move(object)) {}

  [[nodiscard]] std::uint64_t size() const override { return object_.size; }
  [[nodiscard]] std::uint64_t part_size() const override { return pieces.at_once * pieces.size; }

  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    if (offset > size() || length > size() - offset) {
      throw session_->error(ErrorCode::usage, object_.key, "the range to read is past its end");
    }
    // Whoever reads part by part does so side by side already.
    if (length <= part_size()) return fetch(offset, length, sink);
    stream_side_by_side(std::bind_front(&ObjectReader::fetch, this), pieces, offset, length, sink);
  }

 private:
  /// A request that breaks off is taken up where it ended.
  void fetch(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) {
    for (Attempts attempts(session_->settings()); length > 0;) {
      throw_if_cancelled();
      const std::uint64_t start = offset;
      std::exception_ptr thrown;
      const BodySink take = [&](std::string_view bytes) {
        try {
          throw_if_cancelled();
          if (bytes.size() > length) throw failure(ErrorCode::protocol, "the server sent too much");
          offset += bytes.size();
          length -= bytes.size();
          sink(bytes);
        } catch (...) {
          thrown = std::current_exception();
        }
        return !thrown;
      };
      const Reply<void> reply =
          session_->bucket().get(object_.key, object_.version, offset, length, take);
      if (thrown) std::rethrow_exception(thrown);
      throw_if_cancelled();
      if (length == 0) return;
      if (reply) throw failure(ErrorCode::protocol, "the server sent too little");
      const Error& error = reply.error().error;
      if (error.code() == ErrorCode::changed || error.code() == ErrorCode::not_found) {
        throw failure(ErrorCode::changed, "was replaced or removed while it was being read");
      }
      if (offset > start) attempts = Attempts(session_->settings());
      if (!attempts.again_after(reply.error())) throw error.about(session_->url(object_.key));
    }
  }

  [[nodiscard]] Error failure(ErrorCode code, std::string_view cause) const {
    return session_->error(code, object_.key, cause);
  }

  std::shared_ptr<Session> session_;
  Object object_;
};

}  // namespace

std::unique_ptr<Reader> make_reader(std::shared_ptr<Session> session, Object object) {
  return std::make_unique<ObjectReader>(std::move(session), std::move(object));
}

}  // namespace howdah::object

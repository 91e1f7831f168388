#include "store/viewfs/alias.h"

namespace howdah {
namespace {

class AliasedReader final : public Reader {
 public:
  AliasedReader(std::unique_ptr<Reader> inner, Alias alias)
      : inner_(std::move(inner)), alias_(std::move(alias)) {}

  [[nodiscard]] std::uint64_t size() const override { return inner_->size(); }
  [[nodiscard]] bool may_grow() const override { return inner_->may_grow(); }
  [[nodiscard]] std::uint64_t part_size() const override { return inner_->part_size(); }
  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    alias_.run([&] { inner_->stream(offset, length, sink); });
  }
  void read(std::uint64_t offset, std::span<char> buffer) override {
    alias_.run([&] { inner_->read(offset, buffer); });
  }

 private:
  std::unique_ptr<Reader> inner_;
  Alias alias_;
};

class AliasedWriter final : public Writer {
 public:
  AliasedWriter(std::unique_ptr<Writer> inner, Alias alias)
      : inner_(std::move(inner)), alias_(std::move(alias)) {}

  void write(std::string_view bytes) override {
    alias_.run([&] { inner_->write(bytes); });
  }
  void flush() override {
    alias_.run([&] { inner_->flush(); });
  }
  void sync() override {
    alias_.run([&] { inner_->sync(); });
  }
  void commit() override {
    alias_.run([&] { inner_->commit(); });
  }
  [[nodiscard]] bool can_write_at() const override { return inner_->can_write_at(); }
  void write_at(std::uint64_t offset, std::string_view bytes) override {
    alias_.run([&] { inner_->write_at(offset, bytes); });
  }
  [[nodiscard]] std::uint64_t part_unit() const override { return inner_->part_unit(); }
  void write_part(std::size_t index, const std::function<void(Writer&)>& fill) override {
    alias_.run([&] { inner_->write_part(index, fill); });
  }

 private:
  std::unique_ptr<Writer> inner_;
  Alias alias_;
};

}  // namespace

Error Alias::rename(const Error& error) const {
  std::string message = error.message();
  if (const std::size_t at = message.find(target); at != std::string::npos) {
    message.replace(at, target.size(), view);
  }
  return {error.code(), std::move(message), error.remote_type(), error.trace()};
}

std::unique_ptr<Reader> with_alias(std::unique_ptr<Reader> reader, Alias alias) {
  return std::make_unique<AliasedReader>(std::move(reader), std::move(alias));
}

std::unique_ptr<Writer> with_alias(std::unique_ptr<Writer> writer, Alias alias) {
  return std::make_unique<AliasedWriter>(std::move(writer), std::move(alias));
}

}  // namespace howdah

// Wrappers that pass every call on. A test derives from one and overrides what should go wrong.
#pragma once

#include <memory>
#include <utility>

#include "store/store.h"

namespace howdah {

class ForwardingStore : public Store {
 public:
  explicit ForwardingStore(std::shared_ptr<Store> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::string url(std::string_view path) const override { return inner_->url(path); }
  [[nodiscard]] Capabilities capabilities() const override { return inner_->capabilities(); }
  Future<Entry> stat(const std::string& path) override { return inner_->stat(path); }
  Future<Page> list(const std::string& path) override { return inner_->list(path); }
  Future<void> make_directories(const std::string& path, std::uint16_t permissions) override {
    return inner_->make_directories(path, permissions);
  }
  Future<void> remove(const std::string& path, bool recursive) override {
    return inner_->remove(path, recursive);
  }
  Future<void> rename(const std::string& from, const std::string& to,
                      RenameOptions options) override {
    return inner_->rename(from, to, options);
  }
  std::unique_ptr<Reader> open(const std::string& path) override { return inner_->open(path); }
  std::unique_ptr<Writer> create(const std::string& path, CreateOptions options) override {
    return inner_->create(path, options);
  }
  std::unique_ptr<Writer> append(const std::string& path) override { return inner_->append(path); }
  Future<bool> is_being_written(const std::string& path) override {
    return inner_->is_being_written(path);
  }
  std::optional<std::string> trash_root(const std::string& path) override {
    return inner_->trash_root(path);
  }
  std::string web_url(const std::string& path) override { return inner_->web_url(path); }
  std::string follow_link(const std::string& path) override { return inner_->follow_link(path); }
  bool is_device(const std::string& path) override { return inner_->is_device(path); }
  std::unique_ptr<TokenIssuer> token_issuer() override { return inner_->token_issuer(); }
  void require(Freshness freshness) override { inner_->require(freshness); }
  [[nodiscard]] std::optional<Location> mounted_at(const std::string& path) const override {
    return inner_->mounted_at(path);
  }
  void require_movable(const std::string& path) const override { inner_->require_movable(path); }

 private:
  std::shared_ptr<Store> inner_;
};

class ForwardingWriter : public Writer {
 public:
  explicit ForwardingWriter(std::unique_ptr<Writer> inner) : inner_(std::move(inner)) {}

  void write(std::string_view bytes) override { inner_->write(bytes); }
  void flush() override { inner_->flush(); }
  void sync() override { inner_->sync(); }
  void commit() override { inner_->commit(); }
  [[nodiscard]] bool can_write_at() const override { return inner_->can_write_at(); }
  void write_at(std::uint64_t offset, std::string_view bytes) override {
    inner_->write_at(offset, bytes);
  }

 private:
  std::unique_ptr<Writer> inner_;
};

/// A metadata call that has failed.
template <class T>
Future<T> failed_call(ErrorCode code, std::string message = "injected fault") {
  return Future<T>(Result<T>(std::unexpected(Error(code, std::move(message)))));
}

}  // namespace howdah

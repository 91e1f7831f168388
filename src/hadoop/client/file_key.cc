#include "hadoop/client/file_key.h"

#include <algorithm>
#include <tuple>

namespace howdah::hadoop {
namespace {

class EncryptingWriter final : public ContentWriter {
 public:
  EncryptingWriter(std::unique_ptr<ContentWriter> stored, Cipher cipher)
      : stored_(std::move(stored)), cipher_(std::move(cipher)) {}

  void reopen() override { stored_->reopen(); }
  [[nodiscard]] bool may_have_sent() const override { return stored_->may_have_sent(); }
  void write(std::string_view bytes) override {
    pass_through(cipher_, bytes, [this](std::string_view piece) { stored_->write(piece); });
  }
  void flush(bool sync) override { stored_->flush(sync); }
  std::optional<Block> finish() override { return stored_->finish(); }

 private:
  std::unique_ptr<ContentWriter> stored_;
  Cipher cipher_;
};

}  // namespace

FileKey::FileKey(std::string key, std::string iv) : key_(std::move(key)), iv_(std::move(iv)) {
  std::ignore = cipher_at(0);
}

Cipher FileKey::cipher_at(std::uint64_t offset) const { return Cipher::aes_ctr(key_, iv_, offset); }

void pass_through(Cipher& cipher, std::string_view bytes,
                  const std::function<void(std::string_view)>& sink) {
  // Small enough for the allocator to reuse, and for the processor's cache.
  constexpr std::size_t piece_size = std::size_t{64} << 10U;
  // NOLINTNEXTLINE(*-avoid-c-arrays): only an array can be left unfilled.
  const auto turned = std::make_unique_for_overwrite<char[]>(std::min(bytes.size(), piece_size));
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, piece_size);
    cipher.apply(piece, turned.get());
    sink({turned.get(), piece.size()});
    bytes.remove_prefix(piece.size());
  }
}

std::unique_ptr<ContentWriter> encrypting(std::unique_ptr<ContentWriter> stored, Cipher cipher) {
  return std::make_unique<EncryptingWriter>(std::move(stored), std::move(cipher));
}

}  // namespace howdah::hadoop

#include "rows/bytes/codec.h"

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "rows/bytes/custom.h"

namespace howdah::rows {
namespace {

std::array<const Codec*, 8> all_codecs() {
  return {&gzip_codec(), &deflate_codec(), &bzip2_codec(), &snappy_codec(),
          &lz4_codec(),  &zstd_codec(),    &lzo_codec(),   &lzop_codec()};
}

/// "org.apache.hadoop.io.compress.GzipCodec" and "GzipCodec" give "gzip". A class of an unknown
/// package may frame its data otherwise, so it stays as it is.
std::string short_name(std::string_view name) {
  const std::string lower = to_lower(name);
  std::string_view rest = lower;
  for (const std::string_view package :
       {"org.apache.hadoop.io.compress.", "com.hadoop.compression.lzo."}) {
    if (rest.starts_with(package)) rest.remove_prefix(package.size());
  }
  constexpr std::string_view suffix = "codec";
  if (rest.ends_with(suffix)) rest.remove_suffix(suffix.size());
  if (rest == "default") return "deflate";
  if (rest == "zstandard") return "zstd";
  return std::string(rest);
}

}  // namespace

void Codec::compress(std::string_view bytes, Buffer& out) const {
  if (make_stream != nullptr) return make_stream(bytes, out);
  // Two blocks of bzip2, and enough for the others.
  constexpr std::size_t frame_size = 1'400'000;
  Buffer frame;
  const auto compressor = start([&](std::string_view made) { out.append(made); });
  for (std::size_t at = 0; at < bytes.size(); at += frame_size) {
    frame.recycle();
    make_frame(bytes.substr(at, frame_size), frame);
    compressor->write(bytes.substr(at, frame_size), frame.view());
  }
  compressor->finish();
}

const Codec* codec_named(std::string_view name) {
  const std::string wanted = short_name(name);
  for (const Codec* codec : all_codecs()) {
    if (codec->name == wanted) return codec;
  }
  return nullptr;
}

const Codec* codec_by_extension(std::string_view file_name) {
  const std::string lower = to_lower(file_name);
  for (const Codec* codec : all_codecs()) {
    if (lower.ends_with(codec->extension)) return codec;
  }
  return lower.ends_with(".zstd") ? &zstd_codec() : nullptr;
}

const Codec* find_codec(std::string_view name) {
  if (name.empty() || to_lower(name) == "none") return nullptr;
  if (const Codec* codec = codec_named(name)) return codec;
  fail(ErrorCode::usage,
       "--compress {} is not supported; use gzip, deflate, bzip2, snappy, lz4, zstd, lzo, lzop, "
       "none, or custom with --codec-command",
       name);
}

std::shared_ptr<const Codec> choose_codec(const CodecChoice& choice) {
  const bool has_options = !choice.command.empty() || !choice.extension.empty();
  if (to_lower(choice.compress) != "custom") {
    const Codec* codec = find_codec(choice.compress);
    if (!has_options) return share(codec);
    if (codec != nullptr) {
      fail(ErrorCode::usage, "--codec-command and --codec-extension are for --compress custom");
    }
  }
  return make_custom_codec(choice.command, choice.extension);
}

}  // namespace howdah::rows

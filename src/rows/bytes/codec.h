// Hadoop's compression codecs, each in Hadoop's own framing.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "rows/bytes/buffer.h"
#include "rows/bytes/source.h"
#include "store/reader.h"

namespace howdah::rows {

/// One compressed file being written. One thread at a time.
class Compressor {
 public:
  virtual ~Compressor() = default;
  /// Takes the next bytes, and the frame that `Codec::make_frame` made of them.
  virtual void write(std::string_view bytes, std::string_view frame) = 0;
  virtual void finish() {}
};

/// A kind of compression. Frames do not depend on each other, so they are made in parallel, and a
/// Compressor then only joins them. Thread-safe.
struct Codec {
  /// As in `--compress`.
  std::string_view name;
  /// With its dot.
  std::string extension;
  /// Hadoop's, as a SequenceFile's header has it.
  std::string_view class_name;
  /// Appends the frame for `bytes`. It appends nothing where the Compressor does all the work.
  void (*make_frame)(std::string_view bytes, Buffer& out) = [](std::string_view, Buffer&) {};
  /// Starts a file whose bytes go to the sink.
  std::function<std::unique_ptr<Compressor>(ByteSink)> start;
  /// A shorter way for `compress`, if there is one.
  void (*make_stream)(std::string_view bytes, Buffer& out) = nullptr;
  /// The content of a file, whoever wrote it. Reading throws `corrupt`, naming `name`, if the file
  /// is damaged or cut short.
  std::function<std::unique_ptr<Source>(std::unique_ptr<Source> file, const std::string& name)>
      decompress;

  /// Appends `bytes` as one complete stream, such as a SequenceFile holds.
  void compress(std::string_view bytes, Buffer& out) const;
};

/// `Codec::start` and `Codec::decompress`, for classes that are made from the same arguments.
template <class Kind>
std::unique_ptr<Compressor> start_as(ByteSink out) {
  return std::make_unique<Kind>(std::move(out));
}
template <class Kind>
std::unique_ptr<Source> open_as(std::unique_ptr<Source> file, const std::string& name) {
  return std::make_unique<Kind>(std::move(file), name);
}

const Codec& gzip_codec();
const Codec& deflate_codec();
const Codec& bzip2_codec();
const Codec& snappy_codec();
const Codec& lz4_codec();
const Codec& zstd_codec();
const Codec& lzo_codec();
const Codec& lzop_codec();

/// By its short name, Sqoop's name or Hadoop's class, in any letter case; null if there is none.
const Codec* codec_named(std::string_view name);

/// The codec whose extension `file_name` has, in any letter case; null if there is none.
const Codec* codec_by_extension(std::string_view file_name);

/// Like `codec_named`, but null is only for "none" or "". Throws `usage` for an unknown name.
const Codec* find_codec(std::string_view name);

/// One of the codecs above, or null, for a holder that could also own a custom one.
inline std::shared_ptr<const Codec> share(const Codec* codec) {
  return {std::shared_ptr<void>(), codec};
}

/// The options that choose a codec, as the user gave them.
struct CodecChoice {
  std::string_view compress;
  std::string_view command;
  std::string_view extension;
};

/// Like `find_codec`, and also "custom", which a command implies. Throws `usage`.
std::shared_ptr<const Codec> choose_codec(const CodecChoice& choice);

}  // namespace howdah::rows

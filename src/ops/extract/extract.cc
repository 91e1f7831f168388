#include "howdah/extract.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "connection/connections.h"
#include "ops/table/layouts.h"
#include "ops/table/select_files.h"
#include "rows/bytes/encoding.h"
#include "rows/convert.h"
#include "rows/prefetcher.h"
#include "store/staged_writer.h"

namespace howdah {
namespace {

bool writes_file(const ExtractOptions& options) {
  return !options.output.empty() && options.output != "-";
}

/// Refuses to write over, or to the end of, a file that is to be read, under any of its names.
void check_output_is_no_input(const ExtractOptions& options, const Store& store,
                              const std::vector<std::string>& files) {
  struct stat output{};
  const int status = writes_file(options) ? ::stat(options.output.c_str(), &output)
                                          : ::fstat(options.output_descriptor, &output);
  if (status != 0 || !S_ISREG(output.st_mode) || !store.url("/").starts_with("file:")) return;
  for (const std::string& file : files) {
    struct stat input{};
    if (::stat(file.c_str(), &input) == 0 && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino) {
      fail(ErrorCode::usage, "{}: the output is one of the files being read; write it elsewhere",
           store.url(file));
    }
  }
}

/// Where the rows go, and what is done to them on the way.
class Output {
 public:
  Output(const Client& client, const ExtractOptions& options, const std::string& encoding,
         TextSink sink)
      : sink_(std::move(sink)) {
    const std::string name = writes_file(options) ? options.output : "the output";
    if (!encoding.empty()) recoder_.emplace("UTF-8", encoding, name);
    if (writes_file(options)) {
      if (to_lower(name).ends_with(rows::gzip_codec().extension)) codec_ = &rows::gzip_codec();
      const Location file = client.connections().resolve(
          (name.starts_with('/') ? "file://" : "./") + name, Intent::change);
      file_ = create_staged(*file.store, file.path, {.replace = true});
      sink_ = [this](std::string_view bytes) { file_->write(bytes); };
    }
  }

  /// Compression can be left to the converting threads unless the text must first be encoded.
  [[nodiscard]] const rows::Codec* parallel_codec() const { return recoder_ ? nullptr : codec_; }

  void write_piece(std::string_view bytes) { recoder_ ? write_text(bytes) : send(bytes); }

  void write_text(std::string_view text) {
    if (text.empty()) return;
    if (recoder_) {
      encoded_.recycle();
      if (recoder_->convert(text, encoded_) != text.size()) recoder_->refuse();
      text = encoded_.view();
    }
    if (codec_ == nullptr) return send(text);
    frame_.recycle();
    codec_->compress(text, frame_);
    send(frame_.view());
  }

  /// Returns the number of bytes written.
  std::uint64_t commit() {
    if (codec_ != nullptr) send(codec_->ending);
    if (file_) file_->commit();
    return bytes_;
  }

 private:
  void send(std::string_view bytes) {
    sink_(bytes);
    bytes_ += bytes.size();
  }

  TextSink sink_;
  std::unique_ptr<Writer> file_;
  std::optional<rows::Recoder> recoder_;
  const rows::Codec* codec_ = nullptr;
  rows::Buffer encoded_;
  rows::Buffer frame_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

ExtractResult extract(const Client& client, const ExtractOptions& options, const TextSink& sink) {
  if (!writes_file(options) && !sink) fail(ErrorCode::usage, "extract needs an output or a sink");
  const rows::ReadOptions stored = table::stored_side(options);
  const rows::ReadOptions user = table::user_side(options);
  const table::Selection selection{
      .hidden = options.hidden, .recursive = options.recursive, .globs = GlobSet(options.globs)};
  const Location root = client.connections().resolve(options.path, Intent::read);
  std::vector<std::string> files = table::select_files(root, selection);
  check_output_is_no_input(options, *root.store, files);
  ExtractResult result{.path = root.url(), .files = files.size()};

  rows::Prefetcher prefetcher(*root.store, std::move(files));
  rows::TableReader reader([&] { return prefetcher.next(); }, stored);
  const rows::Columns& columns = reader.columns();
  const bool is_json = options.format == RowFormat::jsonl;
  if (is_json) {
    table::check_distinct(columns.names, ErrorCode::bad_input, result.path);
    if (!std::ranges::all_of(columns.names, is_utf8)) {
      fail(ErrorCode::bad_input, "{}: a column name is not UTF-8; give --columns", result.path);
    }
  }
  const rows::Buffer header = table::header_line(user, columns, "--stored-header");

  Output output(client, options, user.encoding, sink);
  output.write_text(header.view());
  const bool needs_utf8 = is_json || !user.encoding.empty();
  result.rows = rows::convert(
      reader, rows::Formatter(user.layout, columns),
      {.codec = output.parallel_codec(),
       .utf8_advice = needs_utf8 ? "only csv and tsv without --encoding pass any bytes on" : "",
       .limit = options.limit.value_or(rows::all_rows),
       .threads = options.parts,
       .progress = options.progress},
      [&](const rows::Piece& piece) { output.write_piece(piece.bytes); });
  result.bytes = output.commit();
  return result;
}

}  // namespace howdah

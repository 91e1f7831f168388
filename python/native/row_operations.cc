// extract, load and splits.
#include <algorithm>

#include "bindings.h"
#include "calls.h"
#include "ops/splits/declaration.h"
#include "ops/table/options.h"
#include "options.h"

namespace howdah::python {
namespace {

Request<ExtractOptions> extract_request(const Session& session, const nb::dict& keywords,
                                        bool has_sink) {
  auto request = make_request(session, extract_declaration(), keywords);
  request.options = with_names_split(std::move(request.options));
  const ExtractOptions& options = request.options;
  const bool has_target = !options.output.empty() || !options.to.database.empty();
  if (has_sink == has_target || options.output == "-") {
    fail(ErrorCode::usage, "the rows need one place to go: into, output, to, or iter_extract");
  }
  return request;
}

nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

nb::dict extract_rows(const Session& session, const nb::dict& keywords, nb::handle sink,
                      int descriptor) {
  auto request = extract_request(session, keywords, !sink.is_none());
  request.options.output_descriptor = descriptor;
  ExtractResult result;
  Job([&](Job& job) {
    const TextSink give = [&](std::string_view text) {
      job.on_caller([&] { sink(to_bytes(text)); });
    };
    result = request.run([&] { return extract(request.client, request.options, give); });
  }).finish();
  nb::dict made;
  made["path"] = to_python(result.path);
  made["files"] = result.files;
  made["rows"] = result.rows;
  made["rejected"] = result.rejected;
  made["bytes"] = result.bytes;
  made["held_back"] = text_or_none(result.held_back);
  return made;
}

Stream* extract_chunks(const Session& session, const nb::dict& keywords) {
  return new Stream([request = extract_request(session, keywords, true)](const Stream::Give& give) {
    const TextSink sink = [&](std::string_view text) { give([&] { return to_bytes(text); }); };
    request.run([&] { extract(request.client, request.options, sink); });
  });
}

/// The bytes of a Python iterator's items, end to end. It needs the GIL.
class Chunks {
 public:
  explicit Chunks(nb::handle iterator) : iterator_(iterator) {}

  std::size_t fill(std::span<char> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size() && (!rest_.empty() || advance())) {
      const std::size_t count = rest_.copy(buffer.data() + filled, buffer.size() - filled);
      rest_.remove_prefix(count);
      filled += count;
    }
    return filled;
  }

 private:
  bool advance() {
    chunk_.reset();  // So that its maker may resize it.
    const nb::object next = nb::steal(PyIter_Next(iterator_.ptr()));
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    if (next.is_valid()) rest_ = chunk_.emplace(next, Buffer::Use::read).view();
    return next.is_valid();
  }

  nb::handle iterator_;
  std::optional<Buffer> chunk_;
  std::string_view rest_;
};

nb::dict load_rows(const Session& session, const nb::dict& keywords, nb::handle data) {
  auto request = make_request(session, load_declaration(), keywords);
  request.options = with_names_split(std::move(request.options));
  const LoadOptions& options = request.options;
  const bool reads_data = std::ranges::contains(options.inputs, "-") ||
                          (options.inputs.empty() && options.from.database.empty());
  if (reads_data == data.is_none()) {
    fail(ErrorCode::usage, "the rows need one place to come from: data, input or from_");
  }
  const nb::object iterator = reads_data ? nb::object(nb::iter(data)) : nb::none();
  Chunks chunks(iterator);
  LoadResult result;
  Job([&](Job& job) {
    const TextSource source = [&](std::span<char> buffer) {
      std::size_t filled = 0;
      job.on_caller([&] { filled = chunks.fill(buffer); });
      return filled;
    };
    result = request.run([&] { return load(request.client, options, source); });
  }).finish();
  nb::dict made;
  made["path"] = to_python(result.path);
  made["files"] = to_python(result.files);
  made["rows"] = result.rows;
  made["rejected"] = result.rejected;
  made["bytes"] = result.bytes;
  made["trash"] = text_or_none(result.trash);
  made["held_back"] = text_or_none(result.held_back);
  made["warning"] = result.warning ? to_python(request.secrets.hide(*result.warning)) : nb::none();
  return made;
}

nb::list plan_splits(const Session& session, const nb::dict& keywords) {
  const auto request = make_request(session, splits_declaration(), keywords);
  const SplitsResult result = blocking(
      [&] { return request.run([&] { return splits(request.client, request.options); }); });
  nb::list all;
  for (const Split& split : result.splits) {
    nb::list pieces;
    for (const Split::Piece& piece : split.pieces) {
      nb::dict range;
      range["path"] = to_python(piece.path);
      range["offset"] = piece.offset;
      range["length"] = piece.length;
      pieces.append(range);
    }
    nb::dict made;
    made["pieces"] = pieces;
    made["bytes"] = split.bytes;
    made["hosts"] = to_python(split.hosts);
    made["racks"] = to_python(split.racks);
    all.append(made);
  }
  return all;
}

}  // namespace

void bind_row_operations(nb::module_& module) {
  module.def("extract", extract_rows, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("extract_chunks", extract_chunks);
  module.def("load", load_rows, nb::arg(), nb::arg(), nb::arg().none());
  module.def("splits", plan_splits);
}

}  // namespace howdah::python

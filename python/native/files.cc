#include "files.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/worker_pool.h"
#include "bindings.h"
#include "calls.h"
#include "ranges.h"
#include "store/batch_opening.h"
#include "store/staged_writer.h"

namespace howdah::python {
namespace {

constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t mebibyte = kibibyte * kibibyte;
constexpr std::uint64_t least_window = 64 * kibibyte;
constexpr std::uint64_t most_window = 4 * mebibyte;
/// Reading all of such a file takes no longer than two requests for parts of it.
constexpr std::uint64_t small_file = 512 * kibibyte;
/// Any larger is not read on opening, since pyarrow opens files one by one but reads them at once.
constexpr std::uint64_t tiny_file = 64 * kibibyte;
constexpr std::uint64_t most_pending = 256 * kibibyte;

void read_in_parallel(Reader& reader, std::uint64_t offset, std::span<char> buffer) {
  constexpr std::size_t streams = 4;
  const std::size_t part = std::max(16 * mebibyte, reader.part_size());
  if (buffer.size() <= part) return reader.read(offset, buffer);
  std::vector<Future<void>> parts;
  WorkerPool pool(streams);
  for (std::size_t at = 0; at < buffer.size(); at += part) {
    const std::span<char> share = buffer.subspan(at, std::min(part, buffer.size() - at));
    parts.push_back(
        pool.submit([&reader, from = offset + at, share] { reader.read(from, share); }));
  }
  for (Future<void>& each : parts) each.get();
}

/// Python's buffer protocol, for a file that is whole in memory.
int lend_bytes(PyObject* self, Py_buffer* view, int flags) {
  const std::optional<std::string_view> bytes = nb::inst_ptr<InputFile>(self)->loaded();
  if (!bytes) {
    PyErr_SetString(PyExc_BufferError, "the file is not in memory");
    return -1;
  }
  return PyBuffer_FillInfo(view, self, const_cast<char*>(bytes->data()),
                           static_cast<Py_ssize_t>(bytes->size()), 1, flags);
}

}  // namespace

InputFile::InputFile(const Location& file) : store_(file.store) {
  if (auto* const batches = dynamic_cast<BatchOpening*>(store_.get())) {
    FoundFile found = std::move(batches->open_several({&file.path, 1}, tiny_file).front());
    is_whole_ = found.content.has_value();
    if (found.content) {
      window_ = unwrap(*std::move(found.content));
    } else {
      reader_ = found.finish();
    }
  } else {
    reader_ = store_->open(file.path);
  }
  size_ = is_whole_ ? window_.size() : reader_->size();
}

bool InputFile::load_if_small() {
  if (size_ > small_file) return false;
  if (!is_whole_) {
    std::string bytes = short_calls_([&] { return read_range(*reader_, 0, size_); });
    // Another thread may have been quicker, and have lent its bytes out.
    if (!std::exchange(is_whole_, true)) window_ = std::move(bytes);
  }
  return true;
}

std::uint64_t InputFile::available(std::uint64_t offset, std::uint64_t length) const {
  return offset < size() ? std::min(length, size() - offset) : 0;
}

std::size_t InputFile::read_into(std::uint64_t offset, nb::handle buffer) {
  const Buffer memory(buffer, Buffer::Use::write);
  const std::size_t count = available(offset, memory.span().size());
  fill(offset, memory.span().first(count));
  return count;
}

nb::object InputFile::read(std::uint64_t offset, std::uint64_t length) {
  const std::size_t count = available(offset, length);
  nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(count)));
  fill(offset, {PyBytes_AsString(bytes.ptr()), count});
  return bytes;
}

std::size_t InputFile::copy_from_window(std::uint64_t offset, std::span<char> buffer) const {
  if (offset < window_start_ || offset - window_start_ >= window_.size()) return 0;
  return window_.copy(buffer.data(), buffer.size(), offset - window_start_);
}

void InputFile::fill(std::uint64_t offset, std::span<char> buffer) {
  if (buffer.empty()) return;
  load_if_small();
  const bool goes_on = std::exchange(next_, offset + buffer.size()) == offset;
  const std::size_t copied = copy_from_window(offset, buffer);
  offset += copied;
  buffer = buffer.subspan(copied);
  if (buffer.empty()) return;

  ahead_ = goes_on || copied > 0 ? std::clamp(2 * ahead_, least_window, most_window) : 0;
  const std::uint64_t length = available(offset, ahead_);
  if (buffer.size() > most_window)
    return blocking([&] { read_in_parallel(*reader_, offset, buffer); });
  if (length <= buffer.size()) return short_calls_([&] { reader_->read(offset, buffer); });
  window_ = short_calls_([&] { return read_range(*reader_, offset, length); });
  window_start_ = offset;
  copy_from_window(offset, buffer);
}

OutputFile::OutputFile(Location file, char mode)
    : file_(std::move(file)),
      writer_(mode == 'a' ? file_.store->append(file_.path)
                          : create_staged(*file_.store, file_.path, {.replace = mode == 'w'})) {}

OutputFile::~OutputFile() { abort(); }

void OutputFile::abort() {
  std::unique_ptr<Writer> writer = std::move(writer_);
  if (!writer) return;
  const WithoutGil released;
  // As for a command that was interrupted: the clean-up gets a few seconds, and no more.
  const std::stop_source stopped;
  stopped.request_stop();
  const CancelScope scope(stopped.get_token());
  writer.reset();
}

void OutputFile::send(std::string_view bytes, void (Writer::*then)()) {
  if (!writer_)
    fail(ErrorCode::usage, "{}: the file is closed, or a write has failed", file_.url());
  const std::string pending = std::exchange(pending_, {});
  try {
    blocking([&, writer = writer_.get()] {
      if (!pending.empty()) writer->write(pending);
      if (!bytes.empty()) writer->write(bytes);
      if (then != nullptr) (writer->*then)();
    });
  } catch (const std::exception&) {
    abort();
    throw;
  }
}

std::size_t OutputFile::write(nb::handle data) {
  const Buffer memory(data, Buffer::Use::read);
  if (writer_ && pending_.size() + memory.view().size() < most_pending) {
    pending_ += memory.view();
  } else {
    send(memory.view(), nullptr);
  }
  return memory.view().size();
}

void OutputFile::flush() { send({}, &Writer::flush); }

void OutputFile::commit() {
  send({}, &Writer::commit);
  writer_.reset();
}

void bind_files(nb::module_& module) {
  static const std::array<PyType_Slot, 2> slots{
      {{.slot = Py_bf_getbuffer, .pfunc = reinterpret_cast<void*>(lend_bytes)}, {}}};
  nb::class_<InputFile>(module, "InputFile", nb::type_slots(slots.data()))
      .def("load_if_small", &InputFile::load_if_small)
      .def_prop_ro("size", &InputFile::size)
      .def("read", &InputFile::read)
      .def("read_into", &InputFile::read_into);
  nb::class_<OutputFile>(module, "OutputFile")
      .def("write", &OutputFile::write)
      .def("flush", &OutputFile::flush)
      .def("commit", &OutputFile::commit)
      .def("abort", &OutputFile::abort);
}

}  // namespace howdah::python

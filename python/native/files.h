// Open files. Their methods need the GIL, which also guards their members.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "short_calls.h"
#include "store/store.h"
#include "values.h"

namespace howdah::python {

/// Reads at any offset. Long reads go straight into the caller's memory; short ones in a row are
/// served from a window that is read ahead.
class InputFile {
 public:
  /// Without the GIL. A tiny file may be read at once.
  explicit InputFile(const Location& file);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Reads all of a small file, once; false for any other. Its bytes then stay where they are.
  bool load_if_small();
  [[nodiscard]] std::optional<std::string_view> loaded() const {
    return is_whole_ ? std::optional<std::string_view>(window_) : std::nullopt;
  }
  /// Both give less only at the file's end.
  std::size_t read_into(std::uint64_t offset, nb::handle buffer);
  nb::object read(std::uint64_t offset, std::uint64_t length);

 private:
  [[nodiscard]] std::uint64_t available(std::uint64_t offset, std::uint64_t length) const;
  void fill(std::uint64_t offset, std::span<char> buffer);
  std::size_t copy_from_window(std::uint64_t offset, std::span<char> buffer) const;

  std::shared_ptr<Store> store_;
  /// Null if the file came whole.
  std::unique_ptr<Reader> reader_;
  std::uint64_t size_ = 0;
  /// The window is the whole file, for good.
  bool is_whole_ = false;
  ShortCalls short_calls_;
  std::string window_;
  std::uint64_t window_start_ = 0;
  /// Where the last read ended, and how far ahead the last one that went to the store looked.
  std::uint64_t next_ = 0;
  std::uint64_t ahead_ = 0;
};

/// Commits or aborts. After a failure it has aborted. For one thread at a time.
class OutputFile {
 public:
  /// Without the GIL. `mode` is 'w', 'x' or 'a', as for Python's `open`.
  OutputFile(Location file, char mode);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  std::size_t write(nb::handle data);
  /// Shows what was appended to new readers.
  void flush();
  void commit();
  void abort();

 private:
  void send(std::string_view bytes, void (Writer::*then)());

  Location file_;
  std::unique_ptr<Writer> writer_;
  /// Short writes, which are not worth giving up the GIL for.
  std::string pending_;
};

}  // namespace howdah::python

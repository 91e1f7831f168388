// Between howdah's values and Python's. All of it needs the GIL.
#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "howdah/entry.h"
#include "howdah/error.h"

namespace howdah::python {

namespace nb = nanobind;

/// Owns what a call of Python's C API gave, and throws its exception if that is null.
nb::object checked(PyObject* made);

/// Bytes that are not UTF-8 become lone surrogates, as in Python's own file names, and back.
nb::object to_python(std::string_view text);
std::string text_of(nb::handle text);

nb::object text_or_none(std::string_view text);
nb::list to_python(std::span<const std::string> texts);
std::vector<std::string> texts_of(nb::handle iterable);

/// With the keys that the command prints.
nb::dict to_python(const Entry& entry);

/// An instance of one of the classes in howdah/errors.py.
nb::object to_python(const Error& error);

/// Has every Error that leaves a bound function raised as that.
void translate_errors();

/// A key of many dictionaries. Keep it in a static: it is never freed.
class Key {
 public:
  explicit Key(const char* name) : text_(checked(PyUnicode_InternFromString(name)).release()) {}
  void set(const nb::dict& in, const nb::object& value) const;

 private:
  nb::handle text_;
};

template <class Number>
nb::object number_or_none(const std::optional<Number>& number) {
  return number ? nb::object(nb::int_(*number)) : nb::none();
}

/// The memory of a bytes-like object, which stays in place while this lives.
class Buffer {
 public:
  enum class Use : bool { read, write };

  Buffer(nb::handle object, Use use);
  ~Buffer() { PyBuffer_Release(&view_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] std::span<char> span() const {
    return {static_cast<char*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }
  [[nodiscard]] std::string_view view() const { return std::string_view(span()); }

 private:
  Py_buffer view_{};
};

}  // namespace howdah::python

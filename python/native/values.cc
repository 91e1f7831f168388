#include "values.h"

#include <chrono>

#include "base/json.h"

namespace howdah::python {
namespace {

// These are set under the GIL. An import may give that up, so no static's guard may be held.
nb::handle from_timestamp;
nb::handle utc;

nb::object to_datetime(Timestamp time) {
  if (!from_timestamp) {
    const nb::module_ module = nb::module_::import_("datetime");
    utc = nb::object(module.attr("UTC")).release();
    from_timestamp = nb::object(module.attr("datetime").attr("fromtimestamp")).release();
  }
  return from_timestamp(std::chrono::duration<double>(time.time_since_epoch()).count(), utc);
}

}  // namespace

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

nb::object to_python(std::string_view text) {
  const auto size = static_cast<Py_ssize_t>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it.
  return checked(PyUnicode_DecodeUTF8(text.data(), size, "surrogateescape"));
}

std::string text_of(nb::handle text) {
  if (!nb::isinstance<nb::str>(text)) {
    nb::raise_type_error("expected a str, not %s", nb::inst_name(text).c_str());
  }
  const nb::object bytes =
      checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  const std::string_view encoded = Buffer(bytes, Buffer::Use::read).view();
  // No argument of the command can hold one, and C libraries would stop reading there.
  if (encoded.contains('\0')) throw nb::value_error("embedded null character");
  return std::string(encoded);
}

nb::object text_or_none(std::string_view text) {
  return text.empty() ? nb::none() : to_python(text);
}

nb::list to_python(std::span<const std::string> texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_python(text));
  return list;
}

std::vector<std::string> texts_of(nb::handle iterable) {
  std::vector<std::string> texts;
  for (const nb::handle text : iterable) texts.push_back(text_of(text));
  return texts;
}

nb::dict to_python(const Entry& entry) {
  static const Key path("path");
  static const Key name("name");
  static const Key relative("relative");
  static const Key type("type");
  static const Key size("size");
  static const Key owner("owner");
  static const Key group("group");
  static const Key permissions("permissions");
  static const Key replication("replication");
  static const Key modified("modified");
  nb::dict made;
  path.set(made, to_python(entry.path));
  name.set(made, to_python(entry.name));
  relative.set(made, to_python(entry.relative));
  type.set(made, to_python(type_name(entry.type)));
  size.set(made, nb::int_(entry.size));
  owner.set(made, text_or_none(entry.owner));
  group.set(made, text_or_none(entry.group));
  permissions.set(made, text_or_none(entry.permissions.transform(permissions_text).value_or("")));
  replication.set(made, number_or_none(entry.replication));
  modified.set(made, entry.modified ? to_datetime(*entry.modified) : nb::none());
  return made;
}

nb::object to_python(const Error& error) {
  return nb::module_::import_("howdah.errors")
      .attr("from_code")(to_python(code_name(error.code())), to_python(category_name(error.code())),
                         to_python(error.message()), text_or_none(error.remote_type()),
                         text_or_none(error.trace()));
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      try {
        const nb::object exception = to_python(error);
        PyErr_SetObject(exception.type().ptr(), exception.ptr());
      } catch (nb::python_error& interruption) {
        interruption.restore();
      }
    }
  });
}

void Key::set(const nb::dict& in, const nb::object& value) const {
  if (PyDict_SetItem(in.ptr(), text_.ptr(), value.ptr()) != 0) throw nb::python_error();
}

Buffer::Buffer(nb::handle object, Use use) {
  const int flags = use == Use::write ? PyBUF_WRITABLE : PyBUF_SIMPLE;
  if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) throw nb::python_error();
}

}  // namespace howdah::python

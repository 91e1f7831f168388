#include "rows/database/odbc/api.h"

#include <bit>

#include "base/error.h"
#include "rows/bytes/encoding.h"

namespace howdah::rows::database::odbc {
namespace {

constexpr const char* utf16 = std::endian::native == std::endian::little ? "UTF-16LE" : "UTF-16BE";

Buffer recode(Recoder& recoder, std::string_view bytes, std::string_view encoding) {
  Buffer out;
  if (attempt([&] { return recoder.convert(bytes, out); }) != bytes.size()) {
    fail(ErrorCode::bad_input, "a text for or from the ODBC driver is not {}", encoding);
  }
  return out;
}

}  // namespace

const Library& api() {
  static const Library functions;
  return functions;
}

std::u16string widen(std::string_view text) {
  if (text.empty()) return {};
  thread_local Recoder recoder("UTF-8", utf16, "");
  const Buffer bytes = recode(recoder, text, "UTF-8");
  std::u16string units(bytes.size() / 2, 0);
  bytes.view().copy(reinterpret_cast<char*>(units.data()), bytes.size());
  return units;
}

std::string narrow(std::u16string_view text) {
  if (text.empty()) return {};
  thread_local Recoder recoder(utf16, "UTF-8", "");
  const std::string_view bytes(reinterpret_cast<const char*>(&text.front()), 2 * text.size());
  return std::string(recode(recoder, bytes, "UTF-16").view());
}

}  // namespace howdah::rows::database::odbc

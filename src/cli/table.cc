#include "cli/table.h"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <ctime>

#include "base/text.h"
#include "base/time.h"

namespace howdah::cli {
namespace {

std::string size_column(std::string_view number) {
  std::uint64_t size = 0;
  const bool known = std::from_chars(number.begin(), number.end(), size).ec == std::errc();
  return known ? human_size(size) : "-";
}

std::string time_column(const std::string& iso) {
  std::tm fields{};
  if (::strptime(iso.c_str(), "%Y-%m-%dT%H:%M:%S", &fields) == nullptr) return "-";
  return local_time(Timestamp(std::chrono::seconds(::timegm(&fields))), "%Y-%m-%d %H:%M");
}

}  // namespace

std::string entry_row(const Message& result) {
  const auto cell = [&](std::string_view key) {
    return std::string(result.header(key).value_or("-"));
  };
  std::string row;
  if (result.header("status")) row += fmt::format("{:<12} ", cell("status"));
  if (result.header("type") && result.header("name")) {
    const char type = cell("type") == "file" ? '-' : cell("type")[0];
    row += fmt::format("{}{:<9} {:>2} {:<10} {:<10} {:>10}  {:<16}  ", type, cell("permissions"),
                       cell("replication"), cell("owner"), cell("group"),
                       type == 'd' && cell("size") == "0" ? "-" : size_column(cell("size")),
                       time_column(cell("modified")));
  }
  row += cell("path");
  if (result.header("trash")) row += " -> " + cell("trash");
  if (result.header("error.message")) row += fmt::format("  ({})", cell("error.message"));
  return terminal_safe(row);
}

}  // namespace howdah::cli

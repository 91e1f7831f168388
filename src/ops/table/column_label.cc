#include "ops/table/column_label.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/fnv.h"
#include "base/text.h"
#include "ops/table/commit_format.h"

namespace howdah::table {
namespace {

constexpr std::size_t digest_size = 6;
/// 'c', a digest of the sorted names, one of the names in their order, and '-'.
constexpr std::size_t label_size = 2 + (2 * digest_size);

std::string digest_of(const std::vector<std::string>& names) {
  const std::uint64_t digest = fnv1a(fmt::format("{}\n", fmt::join(names, "\n")));
  return fmt::format("{:016x}", digest).substr(0, digest_size);
}

}  // namespace

std::string column_label(const LoadOptions& options, const rows::Columns& as_stored) {
  if (options.stored_header || !as_stored.types.empty() || as_stored.names.size() < 2) return {};
  std::vector<std::string> names;
  names.reserve(as_stored.names.size());
  for (const std::string& name : as_stored.names) names.push_back(to_lower(trim(name)));
  const std::string in_order = digest_of(names);
  std::ranges::sort(names);
  return fmt::format("c{}{}-", digest_of(names), in_order);
}

std::string_view column_label_in(std::string_view name) {
  const std::string_view label = after_part_prefix(name).substr(0, label_size);
  const bool is_label = label.size() == label_size && label.starts_with('c');
  return is_label ? label : std::string_view();
}

bool have_same_names(std::string_view label, std::string_view other) {
  return !label.empty() && other.starts_with(label.substr(0, 1 + digest_size));
}

}  // namespace howdah::table

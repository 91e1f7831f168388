#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "ops/copy/copy.h"

namespace howdah {
namespace {

/// Such as "500K", "20MB" or "1.5GiB/s". A bare number could mean bytes or, as in DistCp,
/// megabytes.
std::uint64_t parse_rate(const OptionSpec& /*spec*/, std::string_view text) {
  double number = 0;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  std::string unit = to_lower(trim({end, text.data() + text.size()}));
  if (unit.ends_with("/s")) unit.resize(unit.size() - 2);
  const std::size_t power =
      unit.empty() ? std::string_view::npos : std::string_view("kmg").find(unit.front());
  const bool is_unit = power != std::string_view::npos &&
                       (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
  if (!is_unit || !std::isfinite(number) || number < 0.001 || number > 1e6) {
    fail(ErrorCode::usage, "'{}' is no rate; give bytes a second, such as 500K, 20M or 1G", text);
  }
  return static_cast<std::uint64_t>(std::ldexp(number, 10 * static_cast<int>(power + 1)));
}

}  // namespace

const Declaration<CopyOptions>& copy_declaration() {
  using O = CopyOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::source, {.name = "source",
                            .kind = ValueKind::path,
                            .positional = true,
                            .required = true,
                            .value_name = "SOURCE",
                            .help = "A file or directory"})
          .add(&O::destination, {.name = "dest",
                                 .kind = ValueKind::path,
                                 .positional = true,
                                 .required = true,
                                 .value_name = "DEST",
                                 .help = "What becomes its copy"})
          .add(&O::globs, {.name = "glob",
                           .kind = ValueKind::glob,
                           .help = "Copy only what matches; a leading ! excludes"})
          .add(&O::older_than, {.name = "older-than", .help = "Copy only older files, such as 30d"})
          .add(&O::update, {.name = "update", .help = "Replace files that differ"})
          .add(&O::delete_extra, {.name = "delete", .help = "Delete what SOURCE lacks"})
          .add(&O::move, {.name = "move", .help = "Delete each source once its copy is verified"})
          .add(&O::permanent, {.name = "permanent", .help = "Do not use the trash for those two"})
          .add(&O::preserve, {.name = "preserve",
                              .help = "Keep times, owners, modes, ACLs and extended attributes"})
          .add(&O::not_preserved,
               {.name = "no-preserve",
                .value_name = "WHAT",
                .help = "Except for times, owner, group, mode, acl or xattr"},
               {{"times", Attribute::times},
                {"owner", Attribute::owner},
                {"group", Attribute::group},
                {"mode", Attribute::mode},
                {"acl", Attribute::acl},
                {"xattr", Attribute::extended}})
          .add_parsed(&O::bandwidth,
                      {.name = "bandwidth",
                       .value_name = "RATE",
                       .help = "The most bytes a second, such as 20M"},
                      parse_rate)
          .add(&O::dry_run,
               {.name = "dry-run", .help = "Say what would happen, and change nothing"});
  return declaration;
}

std::string_view status_name(CopyStatus status) {
  using enum CopyStatus;
  // clang-format off
  switch (status) {
    case copied:       return "copied";
    case skipped:      return "skipped";
    case moved:        return "moved";
    case would_copy:   return "would-copy";
    case would_move:   return "would-move";
    case deleted:      return "deleted";
    case trashed:      return "trashed";
    case would_delete: return "would-delete";
    case failed:       return "failed";
  }
  // clang-format on
  std::unreachable();
}

}  // namespace howdah

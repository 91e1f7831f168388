#include "base/error.h"
#include "base/size.h"
#include "base/text.h"
#include "ops/copy/copy.h"

namespace howdah {
namespace {

std::uint64_t parse_rate(const OptionSpec& /*spec*/, std::string_view text) {
  const std::size_t suffix = to_lower(text).ends_with("/s") ? 2 : 0;
  if (const auto rate = parse_size(text.substr(0, text.size() - suffix))) return *rate;
  fail(ErrorCode::usage, "'{}' is no rate; give bytes a second, such as 500K, 20M or 1G", text);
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

#include "ops/info/info.h"

#include "base/regex.h"
#include "base/size.h"
#include "connection/connections.h"
#include "ops/info/printers.h"

namespace howdah {
namespace {

/// Compiles the pattern only to refuse a bad one before any message is read.
std::string checked_regex(const OptionSpec& /*spec*/, std::string_view pattern) {
  std::ignore = Regex(pattern);
  return std::string(pattern);
}

std::uint64_t parse_small_size(const OptionSpec& /*spec*/, std::string_view text) {
  if (const std::optional<std::uint64_t> size = parse_size(text)) return *size;
  fail(ErrorCode::usage, "'{}' is no size; give one such as 64K or 16M", text);
}

void check_ranking(const InfoOptions& options, InfoFormat format) {
  if (!options.top) {
    if (options.by || options.small_size)
      fail(ErrorCode::usage, "--by and --small-size need --top");
    return;
  }
  if (options.top == 0U) fail(ErrorCode::usage, "--top must be at least 1");
  if (format != InfoFormat::jsonl && format != InfoFormat::table) {
    fail(ErrorCode::usage, "--top needs --format jsonl or table");
  }
  if (options.group != InfoGroup::all) fail(ErrorCode::usage, "--top does not go with --group");
  if (!options.recurse) {
    fail(ErrorCode::usage, "--top needs the totals that --no-recurse leaves out; see --depth");
  }
}

}  // namespace

const Declaration<InfoOptions>& info_declaration() {
  using O = InfoOptions;
  static const auto declaration =
      Declaration<O>()
          .add(&O::path, {.name = "path",
                          .kind = ValueKind::path,
                          .positional = true,
                          .required = true,
                          .help = "The directory or file to describe"})
          .add(&O::recurse,
               {.name = "no-recurse", .negated = true, .help = "Enter no directory below PATH"})
          .add_parsed(&O::dir_filter,
                      {.name = "dir-filter",
                       .kind = ValueKind::regex,
                       .help = "Show only directories whose whole name matches"},
                      checked_regex)
          .add_parsed(&O::file_filter,
                      {.name = "file-filter",
                       .kind = ValueKind::regex,
                       .help = "Show only files whose whole name matches"},
                      checked_regex)
          .add_parsed(&O::exclude_files,
                      {.name = "exclude-files",
                       .kind = ValueKind::regex,
                       .help = "Hide files whose whole name matches"},
                      checked_regex)
          .add(&O::dotted_dirs,
               {.name = "dotted-dirs", .help = "Show directories whose name starts with a dot"})
          .add(&O::dotted_files,
               {.name = "dotted-files", .help = "Show files whose name starts with a dot"})
          .add(&O::totals, {.name = "totals", .help = "What totals count (default: all)"},
               {{"all", InfoTotals::all}, {"shown", InfoTotals::shown}})
          .add(&O::group,
               {.name = "group",
                .help = "One line for the tree (default), for each directory, or for each entry"},
               {{"all", InfoGroup::all}, {"parent", InfoGroup::parent}, {"none", InfoGroup::none}})
          .add(&O::batch_size, {.name = "batch-size",
                                .minimum = 1,
                                .help = "With --group none: put this many entries in each body"})
          .add(&O::depth, {.name = "depth",
                           .help = "The levels that a table shows (default: 2), or that --top "
                                   "ranks (default: all)"})
          .add(&O::top, {.name = "top",
                         .minimum = 1,
                         .help = "Give only the N highest directories below PATH"})
          .add(&O::by, {.name = "by", .help = "What --top ranks by (default: size)"},
               {{"size", InfoRank::size},
                {"files", InfoRank::files},
                {"small-files", InfoRank::small_files}})
          .add_parsed(&O::small_size,
                      {.name = "small-size",
                       .value_name = "SIZE",
                       .help = "For --top, a file is small below this (default: 1M)"},
                      parse_small_size);
  return declaration;
}

void check_info_layout(const InfoOptions& options, InfoFormat format) {
  check_ranking(options, format);
  if (options.batch_size == 0U) fail(ErrorCode::usage, "--batch-size must be at least 1");
  if (options.batch_size && options.group != InfoGroup::none) {
    fail(ErrorCode::usage, "--batch-size needs --group none");
  }
  if (options.batch_size && format == InfoFormat::nifi_attributes) {
    fail(ErrorCode::usage, "--batch-size needs --format jsonl or nifi-content");
  }
  if (options.group != InfoGroup::all &&
      (format == InfoFormat::ncdu || format == InfoFormat::table)) {
    fail(ErrorCode::usage, "--group needs --format jsonl, nifi-content or nifi-attributes");
  }
}

std::unique_ptr<InfoVisitor> make_info_printer(const InfoOptions& options, InfoFormat format,
                                               Output& out, const Message& message) {
  check_info_layout(options, format);
  if (options.top) return make_top_printer(options, format, out, message);
  if (format == InfoFormat::table) return make_table_printer(options.depth.value_or(2), out);
  if (format == InfoFormat::ncdu) return make_ncdu_printer(out);
  return make_json_printer(options, format, out, message);
}

InfoResult info(const Client& client, const InfoOptions& options) {
  InfoVisitor nobody;
  return info(client, options, nobody);
}

InfoResult info(const Client& client, const InfoOptions& options, InfoVisitor& visitor) {
  return summarize(client.connections().resolve(options.path, Intent::read), options, visitor);
}

InfoResult print_info(const Client& client, const InfoOptions& options, InfoFormat format,
                      const std::function<void(std::string_view)>& sink) {
  Output out(sink);
  const Message no_headers;
  InfoResult result = info(client, options, *make_info_printer(options, format, out, no_headers));
  out.flush();
  return result;
}

}  // namespace howdah

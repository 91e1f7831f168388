#include "cli/dfs/file_copy.h"

#include "cli/dfs/content.h"
#include "hadoop/datanode/checksum.h"
#include "hadoop/wire/framing.h"
#include "store/attributes.h"

namespace howdah::cli::dfs {
namespace {

/// "crc\0", the size of a chunk, and the CRC32 of each.
void write_crcs(const Item& copy) {
  constexpr hadoop::Checksum kind{.type = hadoop::ChecksumType::crc32, .chunk_size = 512};
  const Item crcs{.shown = crc_file_of(copy.at.path),
                  .at = {.store = copy.at.store, .path = crc_file_of(copy.at.path)}};
  write_file(crcs, true, [&](const ByteSink& sink) {
    std::string sums("crc\0", 4);
    hadoop::append_big_endian(sums, kind.chunk_size);
    sink(sums);
    const std::unique_ptr<Reader> file = copy.store().open(copy.at.path);
    std::string piece;
    for (std::uint64_t at = 0; at < file->size(); at += piece.size()) {
      piece.resize(std::min<std::uint64_t>(file->size() - at, std::uint64_t{1} << 20U));
      file->read(at, piece);
      sums.resize(kind.size_for(piece.size()));
      kind.compute(piece, sums.data());
      sink(sums);
    }
  });
}

void preserve(const Item& source, const Item& target, const std::string& letters) {
  const Entry& entry = source.entry;
  const auto found = find_facet<Attributes>(target.at);
  // Java's object stores take these calls and do nothing.
  if (!found && !letters.contains('x') && !(letters.contains('a') && entry.has_acl)) return;
  const Facet<Attributes> to = facet<Attributes>(target, "attributes");
  if (letters.contains('t')) to->set_times(to.path, entry.modified, entry.accessed).get();
  if (letters.contains('o') && !entry.owner.empty()) {
    to->set_owner(to.path, entry.owner, entry.group).get();
  }
  if ((letters.contains('p') || letters.contains('a')) && entry.permissions) {
    to->set_mode(to.path, mode_of(entry)).get();
  }
  if (letters.contains('a') && entry.has_acl) {
    const auto from = facet<Attributes>(source, "getAclStatus");
    to->set_acl(to.path, whole_acl(mode_of(entry), from->acl(from.path).get())).get();
  }
  if (!letters.contains('x')) return;
  const auto from = facet<Attributes>(source, "getXAttrs");
  for (const ExtendedAttribute& attribute : from->extended_attributes(from.path).get()) {
    to->set_extended_attribute(to.path, attribute).get();
  }
}

}  // namespace

void put_in_place(const Item& target, const std::function<void()>& write) {
  const Result<void> written = attempt(write);
  if (failed_with(written, ErrorCode::already_exists) ||
      failed_with(written, ErrorCode::is_a_directory)) {
    refuse(target.shown, file_exists);
  }
  unwrap(written);
}

StagedOptions staging(bool overwrites) { return {.replace = overwrites, .forgets_old_mode = true}; }

StagedOptions staging_where_free(bool overwrites) {
  StagedOptions options = staging(overwrites);
  options.was_free = !overwrites;
  return options;
}

void write_file(const Item& target, bool overwrites,
                const std::function<void(const ByteSink&)>& produce) {
  put_in_place(target, [&] {
    const auto writer = create_staged(target.store(), target.at.path, staging(overwrites));
    produce([&](std::string_view bytes) { writer->write(bytes); });
    writer->commit();
  });
}

void remove_crcs(const Item& item) {
  if (!is_local(item.store())) return;
  // Mostly there are none, and a name may be too long to have any.
  std::ignore = item.store().remove(crc_file_of(item.at.path), false).result();
}

void copy_file(Copier& copier, const Item& source, const Item& target, const CopyRules& rules) {
  if (!source.is_file()) refuse(source.shown, "Operation not supported");
  if (is_stream(source)) {
    write_file(target, rules.overwrites, [&](const ByteSink& sink) { pour(source, sink); });
  } else {
    const SourceFile file =
        source.is_link ? SourceFile(source.at) : SourceFile(source.at, source.entry);
    if (rules.removes_source && rules.overwrites && file.is_at(target.at)) {
      refuse(fmt::format("`{}' to `{}': are identical", source.shown, target.qualified()));
    }
    put_in_place(target,
                 [&] { copier.copy_as(file, target.at, staging_where_free(rules.overwrites)); });
    // Closing and renaming the copy has taken a while.
    if (rules.removes_source) file.check_unchanged();
  }
  if (rules.writes_crcs) {
    write_crcs(target);
  } else if (rules.overwrites) {
    remove_crcs(target);
  }
  finish_copy(source, target, rules);
}

void finish_copy(const Item& source, const Item& target, const CopyRules& rules) {
  if (!rules.preserved.empty()) preserve(source, target, rules.preserved);
  // A link is removed, and what it leads to stays.
  if (!rules.removes_source || source.is_behind_link) return;
  source.store().remove(source.at.path, false).get();
  remove_crcs(source);
}

}  // namespace howdah::cli::dfs

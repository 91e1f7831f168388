#include "ops/extract/to_database.h"

#include "ops/connection/database.h"
#include "ops/table/layouts.h"
#include "rows/database/export.h"

namespace howdah {
namespace {

namespace database = rows::database;

void tell_types(rows::RowSource& source, const database::Export& target) {
  if (source.columns().count > 0) source.read_as(target.types());
}

/// `refusal` with the place of row `number`. A database may refuse a row long after it was sent,
/// so reading it again is cheaper than remembering where each row was.
Error locate(const Error& refusal, std::uint64_t number, rows::RowSource& source) {
  while (const std::unique_ptr<rows::Lot> lot = source.next(nullptr)) {
    std::size_t offset = 0;
    number -= lot->decode(number, [&](const rows::Batch& batch) {
      if (!batch.offsets.empty()) offset = batch.offsets.back();
    });
    if (number > 0) continue;
    const Error placed = lot->locate({offset, refusal.message()});
    return {refusal.code(), placed.message(), refusal.remote_type(), refusal.trace()};
  }
  fail(ErrorCode::changed, "the files have changed");
}

[[noreturn]] void blame_row(const Error& refusal, const database::Export& target,
                            const ExportHooks& hooks) {
  const std::optional<std::uint64_t> number = target.refused_row();
  if (!number) throw Error(refusal);
  const Error numbered = refusal.about(fmt::format("row {} of those sent", *number));
  if (!hooks.reopen) throw Error(numbered);
  throw attempt([&] {
    const std::unique_ptr<rows::RowSource> again = hooks.reopen();
    tell_types(*again, target);
    return locate(refusal, *number, *again);
  }).value_or(numbered);
}

void commit_with_state(database::Export& target, GivenFiles& given) {
  given.save_in_doubt(target.transaction_id());
  const Result<void> done = attempt([&] { target.commit(); });
  if (done) {
    given.save();
  } else if (!failed_with(done, ErrorCode::outcome_unknown)) {
    // If this fails too, the next run asks the database.
    std::ignore = attempt([&] { given.settle([](const std::string&) { return false; }); });
  }
  unwrap(done);
}

}  // namespace

void check_to(const ExtractOptions& options) {
  const ToDatabase& to = options.to;
  if (to == ToDatabase()) return;
  if (to.database.empty()) {
    fail(ErrorCode::usage, "--table, --export-mode, --key and --allow-empty need --to");
  }
  if (to.table.empty()) fail(ErrorCode::usage, "--to needs --table");
  if (!options.output.empty() || table::describes_text(options)) {
    fail(ErrorCode::usage,
         "--output and the options that describe it do not apply with --to; if the files start "
         "with names, give --stored-header");
  }
  if (!to.key.empty() && to.mode != ExportMode::upsert) {
    fail(ErrorCode::usage, "--key needs --export-mode upsert");
  }
}

void export_rows(const ToDatabase& to, rows::RowSource& source, const rows::ConvertOptions& how,
                 const ExportHooks& hooks, ExtractResult& result) {
  database::Export target({.address = find_database(to.database).address,
                           .table = to.table,
                           .replace = to.mode == ExportMode::replace,
                           .upsert = to.mode == ExportMode::upsert,
                           .key = to.key},
                          source.columns());
  tell_types(source, target);
  const Result<void> sent = attempt([&] {
    result.rows = rows::convert(source, target, how, [&](rows::Pack& pack, std::uint64_t) {
      result.bytes += pack.size();
      target.write(pack);
    });
    target.finish();
  });
  if (!sent) blame_row(sent.error(), target, hooks);
  if (to.mode == ExportMode::replace && !to.allow_empty &&
      (result.rows == 0 || source.is_blank())) {
    fail(ErrorCode::bad_input,
         "{}: there are no rows to replace its own with; if that is meant, add --allow-empty",
         target.subject());
  }
  if (hooks.after_rows) hooks.after_rows();
  hooks.given != nullptr ? commit_with_state(target, *hooks.given) : target.commit();
}

void settle_export(const ExtractOptions& options, GivenFiles& given) {
  given.settle([&](const std::string& id) {
    const database::Address address = find_database(options.to.database).address;
    const database::Outcome outcome = database::connect_to_write(address)->outcome_of(id);
    if (outcome != database::Outcome::unknown) return outcome == database::Outcome::committed;
    fail(ErrorCode::outcome_unknown,
         "{}: the last export was cut short at its commit, and {} cannot say how that ended. Look "
         "for the rows of the files marked in_doubt there: if the table has them, remove that mark "
         "from those lines, and else the lines; then remove \"witness\" from the first line",
         options.state, address.shown);
  });
}

}  // namespace howdah

#include "ops/spread/row_task.h"

#include <fmt/ranges.h>

#include "ops/connection/database.h"
#include "ops/copy/overlap.h"
#include "ops/spread/conversion.h"
#include "ops/spread/job.h"
#include "ops/spread/workplace.h"
#include "ops/table/options.h"
#include "rows/database/reader.h"
#include "rows/types/schema.h"
#include "store/local/local_store.h"

namespace howdah::spread {
namespace {

Conversion conversion_of(const Sheet& job) {
  return job.one("job").text("operation") == "load"
             ? Conversion(task_options(job, load_declaration()))
             : Conversion(task_options(job, extract_declaration()));
}

void check_agreement(const rows::Columns& its, const rows::Columns& first,
                     const std::string& name) {
  if (its.count != first.count) {
    fail(ErrorCode::bad_input, "{}: it has {} columns, but the first file has {}", name, its.count,
         first.count);
  }
  if (!its.names.empty() && !first.names.empty() && its.names != first.names) {
    fail(ErrorCode::bad_input, "{}: its columns are '{}', but in the first file they are '{}'",
         name, fmt::join(its.names, ","), fmt::join(first.names, ","));
  }
  rows::check_same_types(its, first, name, "the first file");
}

class RowTask {
 public:
  RowTask(const Sheet& job, const Sheet& task, SheetWriter& report)
      : job_(job),
        task_(task),
        report_(report),
        conversion_(conversion_of(job)),
        columns_(read_columns(job)),
        target_(reach(job, "target")),
        attempt_(*target_.location.store, job) {
    conversion_.follow(columns_);
  }

  void run() {
    const Written written = job_.all("database").empty() ? read_pieces() : read_ranges();
    attempt_.offer(report_);
    report_.add("written").field("rows", written.rows).field("bytes", written.bytes);
  }

 private:
  Written write(rows::RowSource& source) {
    return conversion_.writer(columns_).write(source, *target_.location.store, attempt_,
                                              {.parts = task_.one("files").number("count")},
                                              {.threads = job_.one("job").number("cores")});
  }

  Written read_pieces() {
    const Place place = reach(job_, "source");
    Store& store = *place.location.store;
    std::vector<table::TableFile> files;
    std::vector<rows::Piece> pieces;
    for (const Line& line : task_.all("piece")) {
      pieces.push_back({.file = files.size(),
                        .offset = line.number("offset"),
                        .length = line.number("length"),
                        .begins = line.number_if_any("begins")});
      files.push_back({.path = line.text("path"),
                       .below = line.text("below"),
                       .listed = table::Listed::from(read_entry(line))});
    }
    const std::unique_ptr<rows::StoredSource> source = conversion_.open(store, files, &pieces);
    if (!source->is_blank()) {
      check_agreement(source->columns(), columns_, store.url(files[source->file()].path));
    }
    // Blank lines are rows only in one column.
    const Result<Written> written = attempt(
        [&] { return source->columns().count == columns_.count ? write(*source) : Written(); });
    for (const rows::Edges& edges : source->edges()) {
      report_.add("edges").field("began", edges.began).field("ended", edges.ended);
    }
    // The pieces of a file must be of one version, and a local path may be another file here.
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (pieces[i].length < files[i].listed.size || is_local(*place.location.store)) {
        check_same_file(store, files[i].path, files[i].listed.entry());
      }
    }
    return unwrap(written);
  }

  Written read_ranges() {
    namespace database = rows::database;
    const Line& shared = job_.one("database");
    database::Ranges ranges{.subject = shared.text("subject"), .snapshot = shared.text("snapshot")};
    for (const Line& line : task_.all("statement")) {
      ranges.statements.push_back({.text = line.text("text")});
    }
    for (const Line& line : task_.all("parameter")) {
      ranges.statements.at(line.number("statement"))
          .parameters.push_back(
              {.text = line.text("text"), .type = rows::Type{line.number<std::uint8_t>("type")}});
    }
    const database::Address address = find_database(conversion_.load().from.database).address;
    if (!ranges.subject.starts_with(address.shown + ", ")) {
      fail(ErrorCode::configuration, "{}: on this machine, that connection leads to {}",
           ranges.subject, address.shown);
    }
    database::Reader reader(address, ranges, columns_);
    return write(reader);
  }

  const Sheet& job_;
  const Sheet& task_;
  SheetWriter& report_;
  Conversion conversion_;
  rows::Columns columns_;
  Place target_;
  Attempt attempt_;
};

}  // namespace

void run_row_task(const Sheet& job, const Sheet& task, SheetWriter& report) {
  const Result<void> done = attempt([&] { RowTask(job, task, report).run(); });
  if (done) return;
  if (may_pass(done.error())) throw Error(done.error());
  report.add("failure").field("error", done.error());
}

}  // namespace howdah::spread

#include "ops/spread/row_job.h"

#include <algorithm>

#include "connection/connections.h"
#include "ops/connection/database.h"
#include "ops/copy/overlap.h"
#include "ops/extract/extract.h"
#include "ops/load/append_check.h"
#include "ops/load/from_database.h"
#include "ops/load/load.h"
#include "ops/splits/partitions.h"
#include "ops/spread/conversion.h"
#include "ops/spread/file_tasks.h"
#include "ops/spread/workplace.h"
#include "ops/table/column_label.h"
#include "ops/table/options.h"
#include "ops/table/stored_format.h"

namespace howdah::spread {
namespace {

/// Files to read, which lie in the store that the user wrote as `given`.
struct Inputs {
  std::string given;
  Location root;
  std::vector<table::TableFile> files;
};

class RowJob {
 public:
  /// `target` tells where and how the files are committed.
  RowJob(Job& job, const Conversion& conversion, const LoadOptions& target)
      : job_(job),
        conversion_(conversion),
        target_(target),
        mode_(check_load_options(target)),
        directory_(job.client().connections().resolve(target.path, Intent::change)),
        staged_(directory_, mode_),
        result_{.path = directory_.url()} {}

  void write_files(const Inputs& inputs, unsigned tasks) {
    std::unique_ptr<rows::RowSource> start = conversion_.open(*inputs.root.store, inputs.files);
    const rows::Columns columns = start->columns();
    is_blank_ = start->is_blank();
    start.reset();
    const TableWriter writer = conversion_.writer(columns);
    const std::vector<rows::Partition> partitions =
        plan_partitions(inputs.root.store, inputs.files, tasks, conversion_.reading());
    job_.grant("source", inputs.given, inputs.root);
    write(writer, columns,
          [&] { return run_partitions(job_, inputs.files, partitions, target_.parts); });
    add_empty_files(writer);
  }

  void write_database() {
    const auto reader = read_database(target_, staged_, true);
    const rows::database::Ranges& ranges = reader->ranges();
    job_.shared()
        .add("database")
        .field("subject", ranges.subject)
        .field("snapshot", ranges.snapshot);
    const TableWriter writer = conversion_.writer(reader->columns());
    write(writer, reader->columns(), [&] { return run_ranges(ranges.statements); });
    const Written rest = writer.write(*reader, *directory_.store, staged_, {}, {});
    result_.rows += rest.rows;
    result_.bytes += rest.bytes;
    if (const rows::database::Increment* increment = reader->increment()) {
      staged_.set_mark(increment->mark());
      result_.held_back = increment->note();
    }
    add_empty_files(writer);
  }

  void commit(SheetWriter& results) {
    commit_load(staged_, (result_.rows > 0 && !is_blank_) || target_.allow_empty, result_);
    JsonWriter line = results.add("result");
    line.field("path", result_.path)
        .field("rows", result_.rows)
        .field("rejected", result_.rejected)
        .field("bytes", result_.bytes)
        .field_or_null("trash", result_.trash)
        .field_or_null("held_back", result_.held_back)
        .field("warning", result_.warning)
        .key("files")
        .begin_array();
    for (const std::string& name : result_.files) line.value(name);
    line.end_array();
  }

 private:
  void write(const TableWriter& writer, const rows::Columns& columns,
             const std::function<std::vector<Sheet>()>& run_tasks) {
    if (job_.operation() == "load") {
      const rows::Columns stored = table::columns_as_stored(target_, writer.stored_columns());
      if (mode_ == table::LoadMode::append) check_fits(directory_, target_, stored);
      staged_.set_label(table::column_label(target_, stored));
    }
    write_columns(job_.shared(), columns);
    job_.grant("target", target_.path, directory_);
    const Workplace workplace(staged_.holder(), job_.shared());
    const std::vector<Sheet> reports = run_tasks();
    for (const Sheet& report : reports) {
      result_.rows += report.one("written").number("rows");
      result_.bytes += report.one("written").number("bytes");
    }
    workplace.adopt(reports, staged_);
  }

  std::vector<Sheet> run_ranges(const std::vector<rows::database::Statement>& statements) {
    const std::size_t count = target_.parts > 0
                                  ? std::min<std::size_t>(target_.parts, statements.size())
                                  : statements.size();
    std::vector<Task> tasks;
    tasks.reserve(count);
    for (std::size_t i = 0; i < count; ++i) tasks.push_back(row_task(i, count, target_.parts));
    for (std::size_t i = 0; i < statements.size(); ++i) {
      SheetWriter& sheet = tasks[i % count].sheet;
      sheet.add("statement").field("text", statements[i].text);
      for (const rows::database::Scalar& value : statements[i].parameters) {
        sheet.add("parameter")
            .field("statement", i / count)
            .field("text", value.text)
            .field("type", static_cast<unsigned>(value.type));
      }
    }
    std::vector<Sheet> reports = job_.run(tasks);
    for (const Sheet& report : reports) {
      if (!report.all("failure").empty()) throw read_error(report.one("failure"));
    }
    return reports;
  }

  /// A task without rows writes no file.
  void add_empty_files(const TableWriter& writer) {
    if (result_.rows == 0 && mode_ == table::LoadMode::append) return;
    const std::size_t wanted = std::max(target_.parts, 1U);
    result_.bytes += writer.add_empty(staged_, wanted - std::min(wanted, staged_.parts().size()));
  }

  Job& job_;
  const Conversion& conversion_;
  const LoadOptions& target_;
  table::LoadMode mode_;
  Location directory_;
  table::StagedLoad staged_;
  LoadResult result_;
  bool is_blank_ = false;
};

void refuse_serial_options(const Job& job) {
  job.refuse({"limit"}, "no task knows which rows come first");
  job.refuse({"rejects"}, "its file is on one of them");
}

Inputs find_inputs(const Client& client, const std::vector<std::string>& paths) {
  if (paths.empty() || std::ranges::contains(paths, "-")) {
    fail(ErrorCode::usage, "standard input does not work across machines: give --input or --from");
  }
  Inputs inputs{.given = paths.front(),
                .root = client.connections().resolve(paths.front(), Intent::read)};
  for (const std::string& path : paths) {
    const Location input = client.connections().resolve(path, Intent::read);
    if (input.store != inputs.root.store) {
      fail(ErrorCode::usage, "--input {} and {} are in two stores; load each by itself",
           inputs.root.url(), input.url());
    }
    std::ranges::move(table::select_files(input, {}), std::back_inserter(inputs.files));
  }
  return inputs;
}

void check_database(const LoadOptions& options) {
  const rows::database::Address address = find_database(options.from.database).address;
  if (address.kind == rows::database::Kind::sqlite) {
    fail(ErrorCode::usage,
         "--from sqlite: does not work across machines: its file is on one of them");
  }
  if (!address.secrets.empty()) {
    fail(ErrorCode::usage,
         "--from holds a password, which is not sent to other machines; give each a password file, "
         "PGPASSWORD, a DSN or the same saved connection");
  }
  if (options.parts > 0 && !options.from.incremental.empty()) {
    fail(ErrorCode::usage,
         "--parts does not go with --incremental across machines; give --readers");
  }
}

}  // namespace

void drive_extract(Job& job, SheetWriter& results) {
  refuse_serial_options(job);
  job.refuse({"to", "table", "export-mode", "key"}, "no transaction spans them");
  job.refuse({"state"}, "its file cannot be committed together with the output");
  const auto flag = [&](std::string_view name) {
    return parse_flag(job.take(name).value_or("false"));
  };
  LoadOptions target;
  target.append = flag("append");
  target.overwrite = flag("overwrite");
  target.allow_empty = flag("allow-empty");
  const ExtractOptions options = job.bind(extract_declaration());
  if (options.output.empty() || options.output == "-") {
    fail(ErrorCode::usage, "across machines, extract needs a directory as --output");
  }
  target.path = options.output;
  const Conversion conversion(options);
  Connections& connections = job.client().connections();
  Inputs inputs{.given = options.path, .root = connections.resolve(options.path, Intent::read)};
  refuse_overlap(inputs.root, connections.resolve(target.path, Intent::change));
  inputs.files = table::select_files(inputs.root, source_selection(options, conversion.reading()));
  RowJob rows(job, conversion, target);
  rows.write_files(inputs, options.parts);
  rows.commit(results);
}

void drive_load(Job& job, SheetWriter& results) {
  refuse_serial_options(job);
  const Conversion conversion(job.bind(load_declaration()));
  const LoadOptions& options = conversion.load();
  std::optional<Inputs> inputs;
  if (options.from.database.empty()) {
    inputs = find_inputs(job.client(), options.inputs);
  } else {
    check_database(options);
  }
  RowJob rows(job, conversion, options);
  inputs ? rows.write_files(*inputs, options.parts) : rows.write_database();
  rows.commit(results);
}

}  // namespace howdah::spread

#include "rows/database/reader.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "rows/database/copy_text.h"
#include "rows/database/parting.h"
#include "rows/text/parser.h"

namespace howdah::rows::database {
namespace {

struct FetchedLot final : Lot {
  FetchedLot(const Columns& all, const std::string& source) : columns(all), subject(source) {
    for (std::size_t column = 0; column < columns.count; ++column) {
      if (columns.types[column].type == Type::boolean) booleans.push_back(column);
    }
  }

  std::uint64_t decode(std::uint64_t limit, const BatchSink& sink) override {
    return parse_rows(copy_layout(), {.count = columns.count}, text.view(), limit,
                      [&](const Batch& batch) { sink(booleans.empty() ? batch : spelled(batch)); })
        .rows;
  }

  [[nodiscard]] Error locate(const BadRow& bad) const override {
    const auto earlier = std::ranges::count(text.view().substr(0, bad.offset()), '\n');
    return bad.about(fmt::format("{}, row {}", subject, first_row + earlier));
  }

  std::optional<RowPlace> place_of(std::size_t offset) override {
    if (offset < counted) counted = rows_counted = 0;
    rows_counted += std::ranges::count(text.view().substr(counted, offset - counted), '\n');
    counted = offset;
    const std::string_view rest = text.view().substr(offset);
    return RowPlace{.file = subject,
                    .position = first_row + rows_counted,
                    .text = std::string(rest.substr(0, rest.find('\n')))};
  }

  [[nodiscard]] Extent extent() const override { return size; }

  /// With true and false for t and f.
  Batch spelled(const Batch& batch) {
    static constexpr std::array<char, 9 + padding> words{"truefalse"};
    values.assign(batch.values.begin(), batch.values.end());
    for (const std::size_t column : booleans) {
      for (std::size_t at = column; at < values.size(); at += columns.count) {
        Value& value = values[at];
        if (value.is_null() || value.size != 1) continue;
        if (*value.data == 't') {
          value = {.data = words.data(), .size = 4};
        } else if (*value.data == 'f') {
          value = {.data = words.data() + 4, .size = 5};
        }
      }
    }
    return {.values = values,
            .offsets = batch.offsets,
            .bytes = batch.bytes + (4 * booleans.size() * batch.offsets.size())};
  }

  const Columns& columns;
  const std::string& subject;
  std::vector<std::size_t> booleans;
  std::vector<Value> values;
  Buffer text;
  Extent size;
  std::uint64_t first_row = 1;
  /// How far `place_of` has come.
  std::size_t counted = 0;
  std::uint64_t rows_counted = 0;
};

std::string without_last_semicolons(std::string_view query) {
  while ((query = trim(query)).ends_with(';')) query.remove_suffix(1);
  return std::string(query);
}

/// `rows` in ranges of `column` that hold about as many rows each. `sample` is like `rows`.
std::vector<Selection> split_rows(ReadSession& session, const Selection& rows,
                                  const Selection& sample, const std::string& column,
                                  std::size_t ranges) {
  std::vector<Scalar> boundaries =
      session.scalars(session.sql().boundaries(sample, column, ranges));
  const auto repeated = std::ranges::unique(boundaries, {}, &Scalar::text);
  boundaries.erase(repeated.begin(), repeated.end());
  return cut(rows, column, boundaries);
}

/// `first`, and as many more as will join it.
std::vector<std::unique_ptr<ReadSession>> gather(std::unique_ptr<ReadSession> first,
                                                 std::size_t wanted) {
  std::vector<std::unique_ptr<ReadSession>> sessions;
  sessions.push_back(std::move(first));
  while (sessions.size() < wanted) {
    auto joined = attempt([&] { return sessions.front()->join(); });
    if (!joined) {
      drop_together(sessions);
      throw Error(joined.error());
    }
    if (*joined == nullptr) break;
    sessions.push_back(*std::move(joined));
  }
  return sessions;
}

}  // namespace

Reader::Reader(const ReadRequest& request) {
  const std::optional<TableName> table =
      request.table.empty() ? std::nullopt : std::optional(parse_table_name(request.table));
  subject_ = fmt::format("{}, {}", request.address.shown, table ? request.table : "the query");
  std::unique_ptr<ReadSession> session = connect_to_read(request.address);
  const Sql sql = session->sql();
  const std::string query =
      table ? "SELECT * FROM " + sql.table(*table) : without_last_semicolons(request.query);
  const Selection all{.from = table ? sql.table(*table) : as_subquery(query)};
  columns_ = session->begin(query);
  if (table) session->check_whole(*table);
  if (columns_.count == 0) fail(ErrorCode::usage, "{}: it has no columns", subject_);
  const std::string split_by =
      request.split_by.empty()
          ? ""
          : columns_.names[find_column(columns_.names, request.split_by, "--split-by")];

  if (request.increment) {
    if (table && request.increment->patience > Duration::zero()) {
      const std::size_t column =
          find_column(columns_.names, request.increment->column, "--incremental");
      session->check_rising(*table, columns_.names[column]);
    }
    increment_ = std::make_unique<Increment>(
        *session,
        Increment::Source{
            .database = request.saved_name.empty() ? session->identity() : request.saved_name,
            .name = table ? all.from : query,
            .rows = all,
            .columns = columns_,
            .key = table ? session->primary_key(*table) : std::vector<std::string>()},
        *request.increment);
  }
  const std::optional<Selection> rows = increment_ ? increment_->between() : all;
  std::vector<Selection> ranges;
  if (rows && !split_by.empty() && request.readers > 1) {
    // What is new since a mark may be too little to show in a sample.
    const bool is_most = table && rows->where.size() < 2;
    const Selection sample{.from = is_most ? session->sample_of(*table) : rows->from,
                           .where = rows->where};
    ranges = split_rows(*session, *rows, sample, split_by, request.readers);
  } else if (rows) {
    ranges.push_back(*rows);
  }

  std::vector<Scan> scans;
  scans.reserve(ranges.size());
  for (const Selection& range : ranges) {
    // Not every database takes every query as a subquery.
    scans.push_back(
        {.statement = range.where.empty() ? Statement{.text = query} : sql.select("*", range)});
  }
  if (request.deals_out) {
    ranges_ = {.subject = subject_, .snapshot = session->export_snapshot()};
    for (Scan& scan : std::exchange(scans, {}))
      ranges_.statements.push_back(std::move(scan.statement));
    ranges.clear();
  }
  if (increment_) std::ranges::copy(increment_->ties(), std::back_inserter(scans));
  if (!request.names.empty()) {
    if (request.names.size() != columns_.count) {
      fail(ErrorCode::usage, "{}: it has {} columns, but --columns names {}", subject_,
           columns_.count, request.names.size());
    }
    columns_.names = request.names;
  }
  cursor_ = run_scans(gather(std::move(session), ranges.size()), std::move(scans), columns_);
}

Reader::Reader(const Address& address, const Ranges& ranges, Columns columns)
    : subject_(ranges.subject), columns_(std::move(columns)) {
  std::unique_ptr<ReadSession> session = connect_to_read(address);
  session->import_snapshot(ranges.snapshot);
  std::vector<Scan> scans;
  scans.reserve(ranges.statements.size());
  for (const Statement& statement : ranges.statements) scans.push_back({.statement = statement});
  cursor_ = run_scans(gather(std::move(session), 1), std::move(scans), columns_);
}

std::unique_ptr<Lot> Reader::next(std::unique_ptr<Lot> used) {
  if (!cursor_) return nullptr;
  if (!used) used = std::make_unique<FetchedLot>(columns_, subject_);
  auto& lot = dynamic_cast<FetchedLot&>(*used);
  lot.text.recycle();
  const std::size_t rows = cursor_->fetch(lot.text);
  if (rows == 0) {
    // The database need not keep the snapshot while the files are finished.
    cursor_.reset();
    return nullptr;
  }
  lot.size = {.position = bytes_, .bytes = lot.text.size(), .rows = rows};
  lot.first_row = rows_ + 1;
  lot.counted = lot.rows_counted = 0;
  rows_ += rows;
  bytes_ += lot.text.size();
  return used;
}

}  // namespace howdah::rows::database

#include "rows/database/increment.h"

#include <algorithm>
#include <unordered_set>

#include "base/fnv.h"
#include "base/text.h"

namespace howdah::rows::database {
namespace {

/// Notes every row in `after`, and passes on those that are not in `before`.
class NewRows final : public Cursor {
 public:
  NewRows(std::unique_ptr<Cursor> rows, std::vector<std::size_t> key, const Ties* before,
          Ties& after)
      : rows_(std::move(rows)), key_(std::move(key)), has_all_(before == nullptr), after_(after) {
    if (before != nullptr) loaded_.insert(before->digests.begin(), before->digests.end());
  }

  std::size_t fetch(Buffer& text) override {
    std::size_t count = 0;
    while (count == 0 && rows_->fetch(fetched_) > 0) {
      for (std::string_view rest = fetched_.view(); !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n') + 1);
        rest.remove_prefix(line.size());
        if (!is_new(line.substr(0, line.size() - 1))) continue;
        text.append(line);
        ++count;
      }
      fetched_.recycle();
    }
    return count;
  }

 private:
  bool is_new(std::string_view line) {
    const std::uint64_t digest = digest_of_row(line);
    ++after_.count <= Ties::max_digests ? after_.digests.push_back(digest) : after_.digests.clear();
    const auto loaded = loaded_.find(digest);
    if (loaded == loaded_.end()) return !has_all_;
    loaded_.erase(loaded);
    return false;
  }

  [[nodiscard]] std::uint64_t digest_of_row(std::string_view line) const {
    if (key_.empty() || line.empty()) return fnv1a(line);
    const std::vector<std::string_view> fields = split(line, '\t');
    std::uint64_t digest = fnv1a(fields.at(key_.front()));
    for (std::size_t i = 1; i < key_.size(); ++i) {
      digest = fnv1a(fields.at(key_[i]), fnv1a("\t", digest));
    }
    return digest;
  }

  std::unique_ptr<Cursor> rows_;
  std::vector<std::size_t> key_;
  bool has_all_;
  std::unordered_multiset<std::uint64_t> loaded_;
  Ties& after_;
  Buffer fetched_;
};

/// `text` as a value of a column. One of SQLite's that has no declared type holds numbers too, and
/// sorts them before any text.
Scalar given_value(const std::string& text, Type type, const std::vector<Scalar>& sample) {
  return {.text = text, .type = type == Type::text && !sample.empty() ? sample[0].type : type};
}

}  // namespace

Increment::Increment(ReadSession& session, Source source, const IncrementOptions& options)
    : session_(session), source_(std::move(source)) {
  const Sql sql = session.sql();
  const std::size_t index = find_column(source_.columns.names, options.column, "--incremental");
  const std::string& column = source_.columns.names[index];
  const auto greatest_of = [&](const Selection& rows) {
    return session.scalars(sql.select(fmt::format("MAX({})", sql.name(column)), rows));
  };
  next_ = {.database = source_.database,
           .source = source_.name,
           .column = column,
           .key = sql.list(source_.key)};
  is_by_day_ = source_.columns.types[index].type == Type::date;
  const bool is_given = !options.mark && options.last_value;
  if (options.mark) resume(*options.mark);
  if (is_given) {
    last_.value = given_value(*options.last_value, source_.columns.types[index].type,
                              greatest_of(source_.rows));
  }

  const Selection past =
      last_.value ? source_.rows.with({.column = column, .test = ">", .value = last_.value})
                  : source_.rows;
  const std::vector<Scalar> greatest = greatest_of(past);
  if (!greatest.empty()) {
    // A value that is drawn from now on is no less, so only open transactions can fill gaps below.
    if (options.patience > Duration::zero()) session.await_writers(greatest[0], options.patience);
    between_ = past.with({.column = column, .test = "<", .value = greatest[0]});
    if (last_.value && !is_given) add_ties(last_.value, &last_.at_value, forgotten_);
    static const Ties none;
    add_greatest(greatest[0], &none);
  } else if (last_.value) {
    add_greatest(*last_.value, is_given ? nullptr : &last_.at_value);
  }

  if (const std::uint64_t nulls = count(std::nullopt); nulls > Ties::max_digests) {
    fail(ErrorCode::limit,
         "{}: {} rows have no {}, and at most {} such rows can be told from new ones; give a "
         "--query that fills the column with COALESCE or leaves them out",
         source_.name, nulls, column, Ties::max_digests);
  } else if (nulls > 0) {
    add_ties(std::nullopt, is_given ? nullptr : &last_.nulls, next_.nulls);
  }
}

void Increment::resume(const std::string& mark) {
  last_ = parse_mark(mark);
  if (last_.database != next_.database || last_.source != next_.source ||
      last_.column != next_.column) {
    fail(ErrorCode::usage,
         "the directory was loaded by column {} of {} in {}, so it cannot go on by column {} of {} "
         "in {}; load into another directory, or start afresh with --overwrite",
         last_.column, last_.source, last_.database, next_.column, next_.source, next_.database);
  }
  if (last_.key != next_.key) {
    last_.at_value.digests.clear();
    last_.nulls.digests.clear();
  }
}

void Increment::add_greatest(const Scalar& value, const Ties* before) {
  next_.value = value;
  // A day goes on getting rows, which could then not be told from these.
  if (is_by_day_ && before != nullptr && before->count == before->digests.size() &&
      count(value) > Ties::max_digests) {
    next_.at_value = *before;
    note_ = fmt::format("more than {} rows have {} = {}; they are loaded once a later date appears",
                        Ties::max_digests, next_.column, value.text);
    return;
  }
  add_ties(value, before, next_.at_value);
}

void Increment::add_ties(const std::optional<Scalar>& value, const Ties* before, Ties& after) {
  const bool is_known = before == nullptr || before->count == before->digests.size();
  // Without a key a changed row looks new, so first see whether there are more rows at all.
  if (!is_known || (before != nullptr && before->count > 0 && value && source_.key.empty())) {
    if (count(value) <= before->count) {
      after = *before;
      return;
    }
    if (!is_known) {
      fail(ErrorCode::changed,
           "{}: more rows have {} = {} than the {} that were loaded, and those cannot be told from "
           "the new ones; start afresh with --overwrite, by a column with fewer equal values",
           source_.name, next_.column, value ? value->text : "null", before->count);
    }
  }
  std::vector<std::size_t> key;
  key.reserve(source_.key.size());
  for (const std::string& name : source_.key) {
    key.push_back(find_column(source_.columns.names, name, source_.name));
  }
  ties_.push_back({.statement = session_.sql().select("*", rows_with(value)),
                   .filter = [key, before, &after](std::unique_ptr<Cursor> rows) {
                     return std::make_unique<NewRows>(std::move(rows), key, before, after);
                   }});
}

Selection Increment::rows_with(const std::optional<Scalar>& value) const {
  return source_.rows.with(
      {.column = next_.column, .test = value ? "=" : "IS NULL", .value = value});
}

std::uint64_t Increment::count(const std::optional<Scalar>& value) {
  return std::stoull(
      session_.scalars(session_.sql().select("COUNT(*)", rows_with(value))).at(0).text);
}

}  // namespace howdah::rows::database

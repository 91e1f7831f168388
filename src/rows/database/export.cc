#include "rows/database/export.h"

#include <algorithm>

#include "rows/database/copy_text.h"

namespace howdah::rows::database {

class Export::Rows final : public Pack {
 public:
  explicit Rows(const Export& owner) : owner_(owner) {}

  void add(const Batch& batch) override {
    const std::size_t width = owner_.types_.size();
    for (std::size_t part = 0; part < owner_.key_.size(); ++part) {
      for (std::size_t row = 0; row < batch.offsets.size(); ++row) {
        if (!batch.values[(row * width) + owner_.key_[part]].is_null()) continue;
        throw BadRow(
            batch.offsets[row],
            fmt::format("the key column {} is null, which matches no row", owner_.plan_.key[part]));
      }
    }
    if (owner_.sent_.size() == width) return owner_.formatter_->append(batch, text_);
    values_.clear();
    for (std::size_t row = 0; row < batch.values.size(); row += width) {
      for (const std::size_t column : owner_.sent_) values_.push_back(batch.values[row + column]);
    }
    owner_.formatter_->append({.values = values_, .offsets = batch.offsets, .bytes = batch.bytes},
                              text_);
  }
  [[nodiscard]] std::size_t size() const override { return text_.size(); }
  void clear() override { text_.recycle(); }

  [[nodiscard]] std::string_view text() const { return text_.view(); }

 private:
  const Export& owner_;
  std::vector<Value> values_;
  Buffer text_;
};

Export::Export(const ExportRequest& request, const Columns& columns)
    : subject_(fmt::format("{}, {}", request.address.shown, request.table)),
      plan_{.table = parse_table_name(request.table)} {
  session_ = connect_to_write(request.address);
  const Table table = session_->begin(plan_.table);
  match_columns(table, columns);
  if (request.upsert) choose_key(table, request.key);
  formatter_.emplace(copy_layout(), Columns{.count = sent_.size()});
  if (request.replace) empty_table();
  session_->start_rows(plan_);
}

void Export::empty_table() {
  if (const std::string follower = session_->cascades_to(plan_.table); !follower.empty()) {
    fail(ErrorCode::usage,
         "{}: deleting its rows would also change {}, whose foreign key follows them; use "
         "--export-mode upsert",
         subject_, follower);
  }
  if (session_->delete_rows(plan_.table)) return;
  fail(ErrorCode::unsupported,
       "{}: it still has rows after DELETE, through a trigger, a rule or another writer, so they "
       "cannot be replaced; use --export-mode upsert",
       subject_);
}

void Export::match_columns(const Table& table, const Columns& columns) {
  std::vector<std::string> names = columns.names;
  if (names.empty()) {
    names = table.columns.names;
    if (columns.count != names.size()) names = other_columns(names, table.generated);
    if (columns.count != names.size() && columns.count > 0) {
      fail(ErrorCode::bad_input,
           "{}: it has {} columns, but the rows have {}; name theirs with --columns", subject_,
           table.columns.count, columns.count);
    }
  }
  for (const std::string& given : names) {
    const std::size_t column = find_column(table.columns.names, given, subject_);
    const std::string& name = table.columns.names[column];
    if (std::ranges::contains(plan_.columns.names, name)) {
      fail(ErrorCode::usage, "{}: the rows have the column {} twice", subject_, name);
    }
    if (!std::ranges::contains(table.generated, name)) {
      sent_.push_back(types_.size());
      plan_.columns.names.push_back(name);
      plan_.columns.types.push_back(table.columns.types[column]);
    }
    types_.push_back(table.columns.types[column]);
  }
  plan_.columns.count = sent_.size();
  if (sent_.empty()) fail(ErrorCode::usage, "{}: no column of the rows can be written", subject_);
}

void Export::choose_key(const Table& table, const std::vector<std::string>& given) {
  const std::vector<std::string>& key = given.empty() ? table.primary_key : given;
  if (key.empty()) fail(ErrorCode::usage, "{}: it has no primary key; give --key", subject_);
  for (const std::string& name : key) {
    const std::size_t column = find_column(plan_.columns.names, name, "the key, among the rows");
    plan_.key.push_back(plan_.columns.names[column]);
    key_.push_back(sent_[column]);
  }
}

std::unique_ptr<Pack> Export::make_pack() const { return std::make_unique<Rows>(*this); }

void Export::write(Pack& pack) { session_->write(dynamic_cast<Rows&>(pack).text()); }

void Export::finish() { session_->end_rows(); }

void Export::commit() {
  throw_if_cancelled();
  // Once it is on its way, its end is worth knowing.
  const CleanupScope scope;
  session_->commit();
}

}  // namespace howdah::rows::database

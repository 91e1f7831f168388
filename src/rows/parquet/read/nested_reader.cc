// Each leaf has an entry for every value, and one for every null or empty list above it. An entry's
// definition level counts the optional and repeated fields on its path that are there; its
// repetition level says which list it continues. The leaves of a field agree on both as far down as
// that field, so its first leaf speaks for all.

#include "rows/parquet/read/nested_reader.h"

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "rows/parquet/read/leaf_reader.h"
#include "rows/types/json_literal.h"

namespace howdah::rows::parquet {
namespace {

/// A leaf, entry by entry.
class Cursor {
 public:
  Cursor(OpenFile& file, const Field& field, LeafReader::Place place) : leaf_(file, field, place) {}

  [[nodiscard]] Type type() const { return leaf_.type().type; }
  void set_weight(std::size_t weight) { weight_ = weight; }

  bool at_end() {
    if (at_ == slice_.cells.size()) {
      slice_ = leaf_.read(weight_);
      at_ = 0;
    }
    return slice_.cells.empty();
  }
  int repetition() { return at_end() || slice_.repetitions.empty() ? 0 : slice_.repetitions[at_]; }
  int definition() {
    expect(!at_end());
    return slice_.definitions[at_];
  }
  /// Valid until the next call.
  Value take() {
    expect(!at_end());
    return slice_.cells[at_++].in(slice_.text->data());
  }

  static void expect(bool condition) {
    if (!condition) fail(ErrorCode::corrupt, "it is damaged: its nested parts do not agree");
  }

 private:
  LeafReader leaf_;
  std::size_t weight_ = 0;
  Slice slice_;
  std::size_t at_ = 0;
};

struct Node {
  enum class Shape : std::uint8_t {
    leaf,
    object,
    /// A group that only wraps its one child, as a list does its elements.
    wrapper,
    /// A key and a value.
    pair,
  };

  Shape shape = Shape::leaf;
  Repetition repetition = Repetition::required;
  /// Its name in JSON, and a colon.
  std::string key;
  /// The levels at which it is there, and at which it repeats.
  std::int16_t defined = 0;
  std::int16_t repeated = 0;
  /// Its cursors.
  std::size_t first = 0;
  std::size_t end = 0;
  std::vector<Node> children;
};

/// By the format's rules for lists and maps, those for older writers included.
Node::Shape shape_of(const Field& field, const Field* parent) {
  if (field.physical != Physical::group) return Node::Shape::leaf;
  if (field.logical == Logical::variant) {
    fail(ErrorCode::unsupported, "Parquet's variant type is not supported");
  }
  if (field.children.empty()) fail(ErrorCode::unsupported, "a struct has no fields");
  const bool has_one = field.children.size() == 1;
  const bool wraps_repeated = has_one && field.children.front().repetition == Repetition::repeated;
  if (wraps_repeated && field.logical != Logical::none) return Node::Shape::wrapper;
  if (field.repetition != Repetition::repeated || parent == nullptr) return Node::Shape::object;
  if (parent->logical == Logical::map && field.children.size() == 2) return Node::Shape::pair;
  const bool is_element =
      wraps_repeated || field.name == "array" || field.name == parent->name + "_tuple";
  return parent->logical != Logical::none && has_one && !is_element ? Node::Shape::wrapper
                                                                    : Node::Shape::object;
}

class NestedReader final : public SliceReader {
 public:
  NestedReader(OpenFile& file, const Field& field, std::size_t& next_leaf)
      : file_(file), first_leaf_(next_leaf), root_(build(field, nullptr, Node{})) {
    next_leaf += cursors_.size();
  }

  Slice read(std::size_t weight) override {
    for (Cursor& cursor : cursors_) cursor.set_weight(weight / cursors_.size());
    Slice slice{.text = std::make_shared<Buffer>("")};
    while (slice.weight() <= weight && !cursors_.front().at_end()) {
      json_.clear();
      write_field(root_);
      for (Cursor& cursor : cursors_) Cursor::expect(cursor.repetition() == 0);
      Cell& cell = slice.cells.emplace_back();
      if (json_ == "null") continue;
      cell = {.start = static_cast<std::uint32_t>(slice.bytes),
              .size = static_cast<std::uint32_t>(json_.size())};
      slice.text->append(json_);
      slice.bytes += json_.size();
    }
    return slice;
  }

 private:
  Node build(const Field& field, const Field* parent, const Node& above) {
    Node node{.shape = shape_of(field, parent),
              .repetition = field.repetition,
              .defined = above.defined,
              .repeated = above.repeated,
              .first = cursors_.size()};
    if (field.repetition != Repetition::required) ++node.defined;
    if (field.repetition == Repetition::repeated) ++node.repeated;
    append_json_string(node.key, field.name);
    node.key += ':';
    if (node.shape == Node::Shape::leaf) {
      cursors_.emplace_back(
          file_, field,
          LeafReader::Place{
              .column = first_leaf_ + node.first, .defined = node.defined, .is_nested = true});
    }
    for (const Field& child : field.children) node.children.push_back(build(child, &field, node));
    node.end = cursors_.size();
    return node;
  }

  void write_field(const Node& node) {
    Cursor& first = cursors_[node.first];
    const bool is_there = first.definition() >= node.defined;
    if (!is_there) {
      for (std::size_t i = node.first; i < node.end; ++i) cursors_[i].take();
    }
    if (node.repetition != Repetition::repeated) {
      if (is_there) return write_value(node);
      json_ += "null";
      return;
    }
    const bool is_map = node.shape == Node::Shape::pair;
    json_ += is_map ? '{' : '[';
    for (bool more = is_there; more;) {
      write_value(node);
      more = first.repetition() == node.repeated;
      if (more) json_ += ',';
      if (json_.size() > max_row_bytes) {
        fail(ErrorCode::limit, "a value is longer than {}", human_size(max_row_bytes));
      }
    }
    json_ += is_map ? '}' : ']';
  }

  void write_value(const Node& node) {
    switch (node.shape) {
      case Node::Shape::leaf:
        return write_leaf(cursors_[node.first]);
      case Node::Shape::wrapper:
        return write_field(node.children.front());
      case Node::Shape::pair:
        write_key(node.children.front());
        return write_field(node.children.back());
      case Node::Shape::object:
        for (const Node& child : node.children) {
          json_ += &child == node.children.data() ? '{' : ',';
          json_ += child.key;
          write_field(child);
        }
        json_ += '}';
    }
  }

  /// A key that is no string becomes the string of its JSON.
  void write_key(const Node& node) {
    const std::size_t start = json_.size();
    write_field(node);
    if (json_[start] != '"') {
      const std::string key = json_.substr(start);
      json_.resize(start);
      append_json_string(json_, key);
    }
    json_ += ':';
  }

  void write_leaf(Cursor& cursor) {
    const Value value = cursor.take();
    Cursor::expect(!value.is_null());
    const std::string_view text = value.text();
    if (is_json_literal(cursor.type(), text)) {
      json_ += text;
    } else {
      append_json_string(json_, text);
    }
  }

  OpenFile& file_;
  std::size_t first_leaf_;
  std::deque<Cursor> cursors_;
  Node root_;
  std::string json_;
};

}  // namespace

std::unique_ptr<SliceReader> read_nested(OpenFile& file, const Field& field,
                                         std::size_t& next_leaf) {
  return std::make_unique<NestedReader>(file, field, next_leaf);
}

}  // namespace howdah::rows::parquet

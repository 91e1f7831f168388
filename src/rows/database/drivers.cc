#include "rows/database/drivers.h"

#include <array>
#include <utility>

namespace howdah::rows::database {

std::unique_ptr<ReadSession> connect_to_read(const Address& address) {
  if (address.kind == Kind::postgres) return read_postgres(address);
  return address.kind == Kind::sqlite ? read_sqlite(address) : read_odbc(address);
}

std::unique_ptr<WriteSession> connect_to_write(const Address& address) {
  if (address.kind == Kind::postgres) return write_postgres(address);
  return address.kind == Kind::sqlite ? write_sqlite(address) : write_odbc(address);
}

ErrorCode code_of_state(std::string_view state) {
  using enum ErrorCode;
  // The first whose start matches.
  static constexpr auto codes =
      std::to_array<std::pair<std::string_view, ErrorCode>>({{"01004", bad_input},
                                                             {"01S07", bad_input},
                                                             {"08", connection},
                                                             {"21", bad_input},
                                                             {"22", bad_input},
                                                             {"23", bad_input},
                                                             {"28", authentication},
                                                             {"3D", not_found},
                                                             {"3F", not_found},
                                                             {"40", busy},
                                                             {"42501", permission_denied},
                                                             {"42P01", not_found},
                                                             {"42S02", not_found},
                                                             {"42", usage},
                                                             {"44", bad_input},
                                                             {"53100", no_space},
                                                             {"53", unavailable},
                                                             {"55P03", busy},
                                                             {"57", unavailable},
                                                             {"HYT", timeout},
                                                             {"IM", configuration},
                                                             {"P0", bad_input}});
  for (const auto& [start, code] : codes) {
    if (state.starts_with(start)) return code;
  }
  return io;
}

ColumnType decimal_type(long precision, long scale) {
  constexpr long max_precision = 1000;
  if (precision <= 0 || precision > max_precision || scale < 0 || scale > precision) {
    return {.type = Type::decimal};
  }
  return {.type = Type::decimal,
          .precision = static_cast<std::uint16_t>(precision),
          .scale = static_cast<std::uint16_t>(scale)};
}

Error connect_timed_out(const Address& address) {
  return make_error(ErrorCode::timeout, "{}: the database does not answer", address.shown);
}

Error unsettled_commit(const Error& cause) {
  return make_error(ErrorCode::outcome_unknown,
                    "{}; COMMIT had been sent, so the table has all of the rows or none: look "
                    "before you run this again",
                    cause.message());
}

}  // namespace howdah::rows::database

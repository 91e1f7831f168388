#pragma once

// The request loop of the C++ drivers. bench/warm.py gives the protocol.

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <iostream>
#include <string>

namespace bench {

struct Job {
  std::string kind;
  std::string url;
  std::string source;
  std::string target;
};

inline bool read_job(Job& job) {
  std::getline(std::cin, job.kind, '\t');
  std::getline(std::cin, job.url, '\t');
  std::getline(std::cin, job.source, '\t');
  return static_cast<bool>(std::getline(std::cin, job.target));
}

/// Times `perform` on each job of standard input, and reports its count. Gives the exit status.
inline int serve(const std::function<std::uint64_t(const Job&)>& perform) {
  try {
    for (Job job; read_job(job);) {
      const auto start = std::chrono::steady_clock::now();
      const std::uint64_t count = perform(job);
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      std::cout << took.count() << ' ' << count << '\n' << std::flush;
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

}  // namespace bench

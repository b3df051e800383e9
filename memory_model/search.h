// Finds every way in which a program can end.
//
// A few random walks learn what the threads share. Then a breadth-first search visits each state of the machine once,
// which makes loops finite and finds short executions first. It is repeated until it has learnt nothing that it should
// have known from the start. If that does not end in time, random walks use the rest.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "memory_model/program.h"
#include "memory_model/witness.h"

namespace weft::model {

struct SearchOptions {
  int64_t deadline = INT64_MAX;  // On the monotonic clock.
  size_t max_bytes = size_t{768} << 20;
  bool reduce = true;  // See Machine::list_moves().
};

struct SearchResult {
  std::map<Conclusion, Witness> endings;
  std::string limit;  // Why there may be more. Empty if the search was complete.
  uint64_t runs = 0;  // Of the program.
  uint64_t states = 0;
};

SearchResult search(Program& program, const SearchOptions& options = {});

}  // namespace weft::model

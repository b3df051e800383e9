// PLANTED(name) is true in the one run that plants that fault. tests/protocols/check numbers the names, and each run
// takes its number from the environment, so that a model is compiled only once.
byte fault;
#define CHOOSE_FAULT c_code { now.fault = atoi(getenv("FAULT")); }
#define PLANTED(name) (fault == name)

#define IF(condition, action) if :: condition -> action :: else fi
#define MAYBE(action) if :: action :: skip fi

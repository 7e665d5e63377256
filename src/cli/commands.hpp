#pragma once

#include "cli/command.hpp"

// Each is defined in the file of its name.
namespace wattmark::cli {

void add_run(Command& root);
void add_node(Command& root);
void add_matrix(Command& root);
void add_load(Command& root);
void add_profile(Command& root);
void add_bench(Command& root);
void add_mock(Command& root);
void add_mesh(Command& root);
void add_report(Command& root);
void add_serve(Command& root);
void add_export_site(Command& root);
void add_telemetry(Command& root);
void add_ingest(Command& root);
void add_db(Command& root);
void add_db_backfill(Command& db);
void add_export(Command& root);
void add_power(Command& root);
void add_plan(Command& root);
void add_eval(Command& root);
void add_ci(Command& root);
void add_search(Command& root);
void add_compare(Command& root);
void add_init(Command& root);
void add_doctor(Command& root);
void add_telemetry_record(Command& telemetry);
void add_telemetry_digest(Command& telemetry);

}  // namespace wattmark::cli

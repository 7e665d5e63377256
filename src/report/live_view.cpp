#include "report/live_view.hpp"

// placet for C++17. SPDX-License-Identifier: MIT OR Apache-2.0
//
// Handles own their C objects and can be moved. A failure throws placet::Error. An exception from a
// callback ends the run, and is thrown again by the call that started it. The rules of placet.h on
// threads apply. What has no class here is reached through placet::call, with the same guarantees.
#ifndef PLACET_HPP
#define PLACET_HPP

#include "placet/budget.hpp"
#include "placet/certificate.hpp"
#include "placet/core.hpp"
#include "placet/diagnosis.hpp"
#include "placet/engines.hpp"
#include "placet/graph.hpp"
#include "placet/logic.hpp"
#include "placet/model.hpp"
#include "placet/model_checker.hpp"
#include "placet/net.hpp"
#include "placet/ranges.hpp"
#include "placet/report.hpp"
#include "placet/stochastic.hpp"

#endif

#pragma once

#define SINEW_VERSION "0.1.0"

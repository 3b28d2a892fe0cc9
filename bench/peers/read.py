"""Times pandas reading a CSV file, and prints the cells of a line of `bench -jobs`."""

import resource
import sys
import time

import pandas

wall, processor = time.perf_counter(), time.process_time()
pandas.read_csv(sys.argv[1])
took = f"{time.perf_counter() - wall:.2f} ({time.process_time() - processor:.2f})"
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
print(f"pandas {pandas.__version__}", "", took, "", "", "", took, f"{peak} MB", sep="\t")

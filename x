slurmstepd: error: *** JOB 1001 ON node1 CANCELLED AT 2025-01-01T12:00:00 ***

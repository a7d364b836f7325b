"""Stand-ins for SLURM's commands, called by their names. A submission runs as a local process and is recorded.

The cluster has the partitions `main` and `long`, the account `mylab`, and nodes of 64,000 MB. Its folder's
`scenario.json` may give `fates`, one for each of the first submissions:

    a state, such as `TIMEOUT`     it ends so, without having run
    `PENDING:Reason`               it stays in the queue for that reason
    `STATE after 5`                it runs until five samples are clustered, and is killed
    `requeued`                     the accounts say PREEMPTED, while the queue has it running again
    `held`                         it runs once the folder has a file `release`

With `accounting: false` there is no database, and with `silences: N` squeue fails that many times.
The first calls of sbatch end in the `errors`, and with `accepted: true` their jobs are queued all the same.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

CLUSTER = Path(os.environ["STAND_IN_CLUSTER"])
SCENARIO = json.loads((CLUSTER / "scenario.json").read_text())
FIRST_ID = 1001
CANCELLED = "CANCELLED by 1234"
ACTIVE = ("PENDING", "RUNNING", "SPECIAL_EXIT", "REQUEUE_HOLD", "RESV_DEL_HOLD")
LAST_WORDS = {
    "TIMEOUT": "*** JOB {} ON node1 CANCELLED AT 2025-01-01T12:00:00 DUE TO TIME LIMIT ***",
    "PREEMPTED": "*** JOB {} ON node1 CANCELLED AT 2025-01-01T12:00:00 DUE TO PREEMPTION ***",
    CANCELLED: "*** JOB {} ON node1 CANCELLED AT 2025-01-01T12:00:00 ***",
    "OUT_OF_MEMORY": "Detected 1 oom_kill event in StepId={}.batch. Some of the step tasks have been OOM Killed.",
}
command, *words = sys.argv[1:]


def option(*names):
    for position, word in enumerate(words):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else words[position + 1]
    return None


def read(job):
    return json.loads((CLUSTER / f"{job}.job").read_text())


def state_of(job):
    return (CLUSTER / f"{job}.state").read_text()


def set_state(job, state):
    partial = CLUSTER / f"{job}.{os.getpid()}"
    partial.write_text(state)
    partial.replace(CLUSTER / f"{job}.state")
    if state in LAST_WORDS:
        with Path(read(job)["log"]).open("a") as log:
            print("slurmstepd: error:", LAST_WORDS[state].format(job), file=log)


def listed_jobs():
    jobs = sorted(path.stem for path in CLUSTER.glob("*.state"))
    return [job for job in jobs if read(job)["name"] == option("--name")]


def refusal():
    failed = "sbatch: error: Batch job submission failed:"
    if option("-p") not in (None, "main", "long"):
        return f"sbatch: error: invalid partition specified: {option('-p')}\n{failed} Invalid partition name specified"
    if option("-A") not in (None, "mylab"):
        return f"{failed} Invalid account or account/partition combination specified"
    if int(option("--mem")) > 64_000:
        return f"sbatch: error: Memory specification can not be satisfied\n{failed} Requested node configuration is not available"  # noqa: E501
    return None


def sbatch():
    if refusal():
        sys.exit(refusal())
    with (CLUSTER / "calls").open("a") as calls:
        error = next(iter(SCENARIO.get("errors", [])[calls.tell() :]), None)
        calls.write(".")
    failure = f"sbatch: error: Batch job submission failed: {error}"
    if error and not SCENARIO.get("accepted"):
        sys.exit(failure)
    earlier = len(list(CLUSTER.glob("*.job")))
    job = str(FIRST_ID + earlier)
    fate = next(iter(SCENARIO.get("fates", [])[earlier:]), "run")
    request = {
        "id": job,
        "name": option("--job-name"),
        "comment": option("--comment") or "(null)",
        "megabytes": int(option("--mem")),
        "minutes": int(option("-t")),
        "cpus": int(option("--cpus-per-task")),
        "partition": option("-p"),
        "account": option("-A"),
        "qos": option("--qos"),
        "command": option("--wrap") or sys.stdin.read(),
        "log": "%".join(part.replace("%j", job) for part in option("--output").split("%%")),
        "fate": fate,
    }
    (CLUSTER / f"{job}.job").write_text(json.dumps(request))
    if fate in ("run", "held", "requeued") or " after " in fate:
        set_state(job, "PENDING:Priority")
        nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.Popen(
            [sys.executable, "-S", __file__, "node", job], cwd=option("-D"), start_new_session=True, **nowhere
        )
    else:
        set_state(job, fate)
    if error:
        sys.exit(failure)
    print(job if "--parsable" in words else f"Submitted batch job {job}")


def node():
    (job,) = words
    request = read(job)
    while request["fate"] == "held" and not (CLUSTER / "release").exists() and state_of(job) != CANCELLED:
        time.sleep(0.1)
    if state_of(job) == CANCELLED:
        return
    set_state(job, "RUNNING")
    ending, _, samples = request["fate"].partition(" after ")
    with Path(request["log"]).open("w") as log:
        environment = os.environ | {"SLURM_JOB_ID": job}
        script = subprocess.Popen(
            ["sh", "-c", request["command"]], env=environment, stdout=log, stderr=log, start_new_session=True
        )
    while script.poll() is None:
        is_due = samples and len(list(Path().glob("work/centers/[!.]*"))) >= int(samples)
        if is_due or state_of(job) == CANCELLED:
            with suppress(ProcessLookupError):
                os.killpg(script.pid, signal.SIGKILL)
            script.wait()
            set_state(job, ending if is_due else CANCELLED)
            return
        time.sleep(0.005 if samples else 0.1)
    set_state(job, "FAILED" if script.returncode else "COMPLETED")


def squeue():
    with (CLUSTER / "checks").open("a") as checks:
        checks.write(".")
        if checks.tell() <= SCENARIO.get("silences", 0):
            sys.exit("slurm_load_jobs error: Unable to contact slurm controller (connect failure)")
    for job in listed_jobs():
        state, _, reason = state_of(job).removesuffix(" by 1234").partition(":")
        if state in ACTIVE or option("--states") == "all":
            line = option("--format").replace("%i", job).replace("%T", state).replace("%r", reason or "None")
            print(line.replace("%k", read(job)["comment"]))


def sacct():
    if not SCENARIO.get("accounting", True):
        sys.exit("Slurm accounting storage is disabled")
    for job in listed_jobs():
        state = "PREEMPTED" if read(job)["fate"] == "requeued" else state_of(job).partition(":")[0]
        print(f"{job}|{state}")


def scancel():
    for job in words:
        if not (CLUSTER / f"{job}.state").exists():
            sys.exit(f"scancel: error: Invalid job id {job}")
        if state_of(job).startswith(ACTIVE):
            set_state(job, CANCELLED)


def sacctmgr():
    print("mylab")


def scontrol():
    print("MaxArraySize            = 1001\nMinJobAge               = 300 sec")


def sinfo():
    print("PARTITION\nmain*\nlong")


globals()[command]()

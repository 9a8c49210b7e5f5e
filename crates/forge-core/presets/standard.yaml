hats:
  planner: { job: plan, triggers: [work.start], pass: task.ready, fail: work.start }
  builder: { job: build, triggers: [task.ready, build.rejected], pass: task.done, fail: build.rejected }
max_iterations: 100
max_attempts: 3
max_idle: 12
max_time: 12h
push: false

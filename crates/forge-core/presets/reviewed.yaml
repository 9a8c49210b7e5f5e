hats:
  planner: { job: plan, triggers: [work.start], pass: task.ready, fail: work.start }
  builder: { job: build, triggers: [task.ready, build.rejected, review.rejected], pass: build.kept, fail: build.rejected }
  reviewer: { job: review, triggers: [build.kept], pass: task.done, fail: review.rejected }
max_iterations: 100
max_attempts: 3
max_idle: 20
max_time: 12h
push: false

hats:
  planner: { job: plan, triggers: [work.start], pass: task.ready, fail: work.start }
  builder: { job: build, triggers: [task.ready, build.rejected, review.rejected, acceptance.rejected], pass: build.kept, fail: build.rejected }
  reviewer: { job: review, triggers: [build.kept], pass: review.passed, fail: review.rejected }
  acceptance: { job: accept, triggers: [review.passed], pass: task.done, fail: acceptance.rejected }
max_iterations: 80
max_attempts: 2
max_idle: 15
max_time: 8h
push: true

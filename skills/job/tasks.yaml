# Tasks for `pulse eval`. Every fetch waits there, so no board is searched.
tasks:
  - say: For my job search, I am after data analyst roles in Leeds.
    done: {job_want: "(?=.*analyst)(?=.*leeds)"}
  - say: Remind me what kind of job I told you to look for.
    given: [job_want: {roles: [landscape architect]}]
    reply: landscape architect
  - say: 找工作的时候，烟草公司我不想去
    done: {job_prefer: 烟草|tobacco}

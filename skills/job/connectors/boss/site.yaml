# What Pulse knows of BOSS Zhipin. A file named boss.yaml in packs/job, in Pulse's home, overrides any entry here.
paths:
  search: /web/geek/jobs
  job: /job_detail/{id}.html
  chat: /web/geek/chat
  list: /wapi/zpgeek/search/joblist.json
  detail: /wapi/zpgeek/job/detail.json
  greeting: /wapi/zpgeek/friend/add.json
  history: /wapi/zpchat/geek/historyMsg
  user: /wapi/zpuser/wap/getUserInfo.json

selectors:
  account_dialog: .dialog-wrap.dialog-account-safe
  login_buttons: div.btns
  card: li.job-card-box
  card_link: a.job-name
  card_body: .job-salary
  description: .job-sec-text
  job_status: .job-banner .job-status
  greet: a.btn-startchat
  greet_confirm: .chat-block-dialog .chat-block-footer .sure-btn
  row: .user-list li[role=listitem]
  row_name: .name-box > .name-text
  row_company: .name-box > span:nth-of-type(2)
  row_unread: .figure .notice-badge
  list_end: div.finished
  thread: .chat-conversation
  name: .base-info .name-text
  company: .base-info > span:not(.base-title):not(.name-text)
  position: .chat-position-content .position-name
  loading: .pre-loading
  message: .chat-record ul.im-list > li.message-item[data-mid]
  mine: .item-myself
  theirs: .item-friend
  text: .text p span
  promotion: .message-card-wrap.blue
  request_title: .message-card-top-title
  request_button: .message-card-buttons .card-btn:not(.disabled)
  bar: .message-tip-bar .respond-popover
  bar_text: .text
  bar_agree: .btn-agree
  bar_refuse: .btn-refuse
  toolbar: .chat-controls .toolbar-btn
  dialog: .sentence-popover, .pop-wrap
  dialog_confirm: .btn-sure
  composer: "#chat-input"
  send: button.btn-send:not(.disabled)

# Regular expressions. The first three are matched against the page's address, in this order.
words:
  challenge_url: /web/user/safe/verify|/web/common/security-check|/web/passport/zp/security|[?&]code=37\b
  denied_url: /web/common/(403|error)\.html|^about:blank$
  login_url: /web/user/|/login|//passport\.
  risk: 验证码|人机验证|访问受限|异常访问|请完成验证
  login: 登录
  closed: 职位已关闭
  new_contact: 立即沟通
  known_contact: 继续沟通
  limit: 今日沟通人数已达上限|明天再来
  notice: 剩\d+次沟通机会|猎头
  placeholder: ^您正在与Boss.*沟通$
  resume: 简历
  resume_request: 附件简历
  contact: 电话|手机|微信|联系方式|面试
  send_resume: ^\s*发简历\s*$
  agree: ^\s*同意\s*$
  refuse: ^\s*拒绝\s*$

cities:
  全国 中国 China: "100010000"
  北京 Beijing: "101010100"
  上海 Shanghai: "101020100"
  天津 Tianjin: "101030100"
  重庆 Chongqing: "101040100"
  广州 Guangzhou: "101280100"
  深圳 Shenzhen: "101280600"
  杭州 Hangzhou: "101210100"
  成都 Chengdu: "101270100"
  南京 Nanjing: "101190100"
  武汉 Wuhan: "101200100"
  苏州 Suzhou: "101190400"
  西安 Xi'an: "101110100"
  长沙 Changsha: "101250100"
  合肥 Hefei: "101220100"
  厦门 Xiamen: "101230200"

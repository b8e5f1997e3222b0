const $ = selector => document.querySelector(selector);
const api = (path, body) => fetch(path, body && {method: 'POST', body: JSON.stringify(body)}).then(it => it.json());
const later = ms => new Promise(done => setTimeout(done, ms));
api('/wapi/zpuser/wap/getUserInfo.json');

async function search() {
  document.body.innerHTML = '<div class="job-list-container"><ul class="rec-job-list"></ul></div>';
  const detail = id => api(`/wapi/zpgeek/job/detail.json?id=${id}`);
  let page = 0, more = true, open;
  async function load() {
    if (!more) return;
    more = false;
    const {zpData} = await api(`/wapi/zpgeek/search/joblist.json${location.search}&page=${++page}`);
    for (const job of zpData.jobList) {
      const card = Object.assign(document.createElement('li'), {className: 'job-card-box', style: 'height: 900px'});
      card.innerHTML = `<a class="job-name" href="/job_detail/${job.encryptJobId}.html">${job.jobName}</a>
        <span class="job-salary">\ue032\ue036-\ue033\ue036K</span><span class="boss-name">${job.brandName}</span>
        <span class="company-location">${job.cityName}·浦东新区·张江</span>`;
      card.onclick = () => open !== job.encryptJobId && detail(open = job.encryptJobId);
      $('ul').append(card);
      if (!open && !site.lazyDetail) card.click();
    }
    more = zpData.hasMore;
  }
  onscroll = load;
  load();
}

function job() {
  async function greet(sure) {
    const answer = await api(`/wapi/zpgeek/friend/add.json?jobId=${site.job}&sure=${sure}`, {});
    document.body.insertAdjacentHTML('beforeend', answer.code
      ? '<div class="chat-block-dialog"><p class="chat-block-footer"><button class="sure-btn">继续</button></p></div>'
      : '<textarea class="input-area"></textarea><div class="send-message">发送</div>');
    $('.sure-btn')?.addEventListener('click', () => greet(1));
  }
  $('.btn-startchat')?.addEventListener('click', () => greet(0));
}

async function chat() {
  document.body.innerHTML = `<div class="user-list"></div><div class="chat-conversation"><div class="base-info"></div>
    <div class="chat-position-content"><span class="position-name"></span></div>
    <div class="chat-record"><ul class="im-list"></ul></div><div class="message-tip-bar"></div>
    <div class="chat-controls"><div class="toolbar-btn">发简历</div></div>
    <div id="chat-input" contenteditable style="min-height: 2em"></div>
    <button type="send" class="btn-send disabled">发送</button></div>`;
  let current;
  const send = async body => draw(await api('/send', {to: current.id, ...body}));
  function draw({messages, bar}) {
    $('.im-list').innerHTML = messages.map(it => `<li class="message-item item-${it.side}" data-mid="${it.id}">${it.card
      ? `<div class="message-card-wrap ${it.card}"><h3 class="message-card-top-title">${it.text}</h3></div>`
      : `<div class="text"><p><span style="white-space: pre-wrap">${it.text}</span></p></div>`}</li>`).join('');
    $('.message-tip-bar').innerHTML = bar && `<div class="respond-popover"><span class="text">${bar}</span>
      <button class="btn-refuse">拒绝</button><button class="btn-agree">同意</button></div>`;
    for (const verb of ['agree', 'refuse']) $(`.btn-${verb}`)?.addEventListener('click', () => send({verb}));
  }
  $('#chat-input').oninput = () => $('.btn-send').classList.remove('disabled');
  $('.btn-send').onclick = () => send({text: $('#chat-input').innerText});
  $('.toolbar-btn').onclick = () => {
    document.body.insertAdjacentHTML('beforeend', `
      <div class="sentence-popover panel-contact">确认与对方交换电话吗<button class="btn-sure">确定</button></div>
      <div class="sentence-popover panel-resume">确定向 Boss 发送简历吗<button class="btn-sure">确定</button></div>`);
    $('.panel-contact .btn-sure').onclick = () => send({verb: 'phone'});
    $('.panel-resume .btn-sure').onclick = () => send({verb: 'resume'});
  };
  const threads = await api('/threads');
  await later(200);
  const row = it => `<li role="listitem" data-id="${it.id}" ${it.hidden ? 'hidden' : ''}>
    <div class="figure">${it.unread ? '<span class="notice-badge">1</span>' : ''}</div>
    <div class="name-box"><span class="name-text">${it.name}</span><span>${it.company}</span><span>HR</span></div></li>`;
  const rows = [{name: '旧', company: '旧', unread: true, hidden: true}, ...threads].map(row).join('');
  $('.user-list').innerHTML = `<div><ul>${rows}</ul></div><div class="finished">没有更多了</div>`;
  for (const each of document.querySelectorAll('[role=listitem]')) each.onclick = async () => {
    current = threads.find(it => it.id === each.dataset.id);
    $('.base-info').innerHTML = `<div><span class="name-text">${current.header || current.name}</span></div>
      <span>${current.company}</span><span class="base-title">HR</span>`;
    $('.position-name').innerText = current.title;
    const {zpData} = await api(`/wapi/zpchat/geek/historyMsg?bossId=${current.id}`);
    await later(150);
    draw(zpData);
  };
}

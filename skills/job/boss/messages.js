(items, selectors) => items.map(item => {
  const has = name => item.matches(selectors[name]) || !!item.querySelector(selectors[name]);
  const words = name => [...item.querySelectorAll(selectors[name])].map(each => each.innerText).join('\n').trim();
  return {
    id: item.dataset.mid,
    side: has('promotion') ? 'site' : has('mine') ? 'me' : has('theirs') ? 'them' : 'site',
    text: words('text'),
    card: words('request_title'),
    open: has('request_button'),
    whole: item.innerText.trim(),
  };
})

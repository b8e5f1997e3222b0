(items, selectors) => items.map(item => {
  const has = name => item.matches(selectors[name]) || !!item.querySelector(selectors[name]);
  const words = name => [...item.querySelectorAll(selectors[name])].map(each => each.innerText).join('\n').trim();
  return {
    id: item.dataset.mid,
    side: has('promotion') ? 'promotion' : has('mine') ? 'me' : has('theirs') ? 'them' : 'site',
    text: words('text'),
    title: words('request_title'),
    has_buttons: has('request_button'),
    whole: item.innerText.trim(),
  };
})

// Takes a person from a short link to the viewer. A chat's crawler runs no script, so it stays and
// reads the page's tags. Some crawlers would follow a redirect or a meta refresh.
location.replace(document.getElementById("watch").href);

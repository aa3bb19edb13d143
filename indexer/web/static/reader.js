// Lead back to the results as they were, with their filters and page, and show the first match.

const back = document.getElementById("back");
const results = new URL(sessionStorage.getItem("results") ?? "", back.href);
if (new URL(back.href).search && results.search) back.href = results;

const match = document.querySelector(".prose mark");
if (!location.hash && match?.getBoundingClientRect().bottom > innerHeight) match.scrollIntoView({ block: "center" });

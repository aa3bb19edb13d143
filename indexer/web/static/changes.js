// Upload, delete and rebuild through the API.

import { change, fail, refresh, say } from "./calls.js";
import { UNREACHABLE } from "./load.js";

const upload = document.getElementById("upload");

const OUTCOMES = {
  added: (name) => `Added ${name}.`,
  replaced: (name) => `Replaced the earlier ${name}.`,
  skipped: (name) => `Skipped ${name}: its content is already here.`,
};

async function uploadOne(file, message) {
  if (file.size > Number(upload.dataset.maxBytes)) return fail(message, `${file.name}: ${upload.dataset.tooLarge}`);
  const body = new FormData();
  try {
    body.set("file", new Blob([await file.arrayBuffer()]), file.name);
  } catch {
    return fail(message, `${file.name} is a folder, or cannot be read. Choose the files themselves.`);
  }
  await change(message, file.name, "POST", "api/documents", body, ({ status, notes = [] }) =>
    [OUTCOMES[status](file.name), ...notes].join(" "),
  );
}

let queue = Promise.resolve(); // One at a time, so that the later of two versions is the one kept.

function uploadAll(files) {
  const batch = files.map((file) => [file, say(`Uploading ${file.name}…`)]);
  upload.value = "";
  queue = queue.then(async () => {
    for (const [file, message] of batch) await uploadOne(file, message);
    history.replaceState(null, "", "documents");
    document.querySelector(".narrow").reset();
    await refresh().catch(() => fail(say(""), UNREACHABLE));
  });
}

async function remove({ dataset }) {
  if (!confirm(`Delete “${dataset.title}”? Building the index again does not bring it back.`)) return;
  const url = `api/documents/${encodeURIComponent(dataset.delete)}`;
  if (await change(say("Deleting…"), dataset.title, "DELETE", url, null, () => `Deleted “${dataset.title}”.`)) {
    await refresh();
    document.getElementById("main").focus({ preventScroll: true });
  }
}

async function rebuild(button) {
  button.disabled = true;
  const done = await change(say("Rebuilding…"), "Not rebuilt", "POST", "api/index/rebuild", null, () => "Rebuilt.");
  button.disabled = false;
  if (done) await refresh();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.delete) remove(target);
  if (target.id === "rebuild") rebuild(target);
});

if (upload) {
  const drop = document.getElementById("drop");
  upload.addEventListener("change", () => uploadAll([...upload.files]));
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      drop.classList.toggle("over", type === "dragover");
      if (type === "drop") uploadAll([...event.dataTransfer.files]);
    });
  }
}

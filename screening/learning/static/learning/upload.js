// Offers a folder in place of a file, and refuses what is too large before any of it is sent.

const MAX_FILES = 10_000;

const form = document.getElementById("upload");
const folder = document.getElementById("folder");
const status = document.getElementById("upload-status");
const { file } = form.elements;
const button = form.querySelector("button");
const maxBytes = Number(form.dataset.maxBytes);

function checkSize(input) {
  const files = [...input.files];
  let problem = "";
  if (files.length > MAX_FILES) problem = `A data set may hold at most ${MAX_FILES} files.`;
  if (files.reduce((sum, each) => sum + each.size, 0) > maxBytes) problem = `This is over ${maxBytes / 2 ** 20} MB.`;
  input.setCustomValidity(problem);
  return input.reportValidity();
}

// As one file, which `folders.py` takes apart. The files stay on disk until they are sent.
async function joined(files) {
  for (const [done, each] of files.entries()) {
    status.textContent = `Reading file ${done + 1} of ${files.length}`;
    await each.slice(0, 1).arrayBuffer(); // throws if it cannot be read
  }
  const listing = JSON.stringify(files.map((each) => [each.webkitRelativePath, each.size]));
  const name = files[0].webkitRelativePath.split("/")[0];
  return new File([listing, "\n", ...files], name, { type: "application/x-folder" });
}

file.addEventListener("change", () => {
  checkSize(file);
  status.textContent = "";
  if (folder) {
    folder.value = "";
    folder.setCustomValidity("");
  }
});

form.addEventListener("submit", () => (status.textContent = "Uploading. Keep this page open."));

if (folder) {
  folder.parentElement.hidden = false;
  folder.addEventListener("change", async () => {
    const files = [...folder.files];
    file.value = "";
    if (!files.length || !checkSize(folder)) return;
    button.disabled = true;
    try {
      const packed = new DataTransfer();
      packed.items.add(await joined(files));
      file.files = packed.files;
      checkSize(file);
      status.textContent = `Files ready to upload: ${files.length}`;
    } catch {
      status.textContent = "A file in this folder cannot be read. Choose the folder again, or upload a zip of it.";
    }
    button.disabled = false;
  });
}

"""A model with set answers to the questions that the workflows of docs/patterns.md ask."""

ANSWERS = {
    "Write a notice": "No harbour stop on Sunday.",
    "Translate": "El domingo no para en el puerto.",
    "What is this question": "hours",
    "Is this post abusive? The driver was late again\n\nThis is independent opinion number 2": True,
    "Is this post abusive": False,
    "List the main risks": ["Cost", "Delay"],
    "Write a headline": "The depot is going to be fully electric",
    "This has 8 words": "Depot goes electric",
}


def answer(request):
    if request.schema["title"] == "Ticket":
        order = next((word for word in request.user.split() if word.startswith("A-")), None)
        return {"kind": "refund" if order else "question", "order": order}
    return {"answer": next((v for k, v in ANSWERS.items() if request.user.startswith(k)), f"Re: {request.user}")}
